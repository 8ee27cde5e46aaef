# Finish work before starting more: only the oldest few open loops may go on.
# Holding the newest, and not all, lets the queue drain.

CAP = 5

def check(loop):
    place = open_loops().index(loop.id) + 1
    if place > CAP:
        hold(
            "at most %d may be open, and this one is number %d" % (CAP, place),
            advice = "Merge or close an older loop, then run git pdca sync.",
        )
