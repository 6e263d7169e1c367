package communicators

// A Route is a communicator's number, the tasks at the two ends of a message, and its tag.
// In the route of a receive, From and Tag are negative if any will do.
type Route struct {
	Communicator uint32
	From, To     int32
	Tag          int64
}

// LostReceives has the receives of which the records do not say what message they took. Messages are paired by
// their order, so each later one that such a receive could have taken may belong to either of two sends.
type LostReceives map[Route]int64

// Add notes a receive, and the time at which it was posted.
func (l LostReceives) Add(r Route, posted int64) {
	r.From = max(r.From, -1)
	r.Tag = max(r.Tag, -1)
	if earlier, found := l[r]; !found || posted < earlier {
		l[r] = posted
	}
}

// MayHaveTaken reports whether a receive that was posted by some time may have taken a message of a route.
func (l LostReceives) MayHaveTaken(r Route, by int64) bool {
	if len(l) == 0 {
		return false
	}
	for _, from := range []int32{r.From, -1} {
		for _, tag := range []int64{r.Tag, -1} {
			posted, found := l[Route{Communicator: r.Communicator, From: from, To: r.To, Tag: tag}]
			if found && posted <= by {
				return true
			}
		}
	}
	return false
}
