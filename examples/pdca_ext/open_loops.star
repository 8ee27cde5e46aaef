# Finish work before starting more: only the oldest few open loops may go on.
# Holding the newest, and not all, lets the queue drain.

CAP = 5

def check(loop):
    ahead = open_loops().index(loop.id)
    if ahead >= CAP:
        hold(
            "%d loops are open ahead of this one, and the cap is %d" % (ahead, CAP),
            advice = "Merge or close one of them, then run git pdca sync.",
        )
