package rdd

// MoveTo makes a stopped context carry on as next, which must be new and is not used again.
// Its RDDs, broadcasts and accumulators stay valid; what they had shuffled or cached is computed again when it is
// needed. No other goroutine may be using the context.
func (sc *Context) MoveTo(next *Context) {
	sc.lineage.Lock() // against the clean-ups of RDDs that have become unreachable
	defer sc.lineage.Unlock()
	sc.conf, sc.bus, sc.status, sc.env = next.conf, next.bus, next.status, next.env
	sc.scheduler, sc.cluster, sc.appID, sc.stop = next.scheduler, next.cluster, next.appID, next.stop
	sc.env.OutputOf = sc.routedOutput // It was that of next, on which no action has run.
}
