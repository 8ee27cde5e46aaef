# Rules by path: a migration needs a way back and a person's look, and one that
# has landed may have run, so it is never edited.

def check(loop):
    for path in loop.paths:
        if not match(path, "db/migrations/**"):
            continue
        if path not in loop.added:
            finding("Migration %s has landed; add a new one instead" % path, kind = "impl", evidence = path)
        elif not loop.field("Rollback"):
            hold("%s needs a way back" % path, advice = "Add a Rollback field to the brief.")
        else:
            finding("Has %s been tried on a copy of production?" % path, evidence = path)
