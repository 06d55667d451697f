package kubernetes

import "time"

const (
	firstDelay   = 250 * time.Millisecond
	longestDelay = 16 * time.Second
	// backoffReset is how long after its last failure a series is forgotten.
	backoffReset = 2 * time.Minute
)

// backoff spaces out attempts that keep failing.
type backoff struct {
	delay         time.Duration
	latest, until time.Time
}

func (b *backoff) fail() {
	if time.Since(b.latest) > backoffReset {
		b.delay = 0
	}
	b.delay, b.latest = min(max(2*b.delay, firstDelay), longestDelay), time.Now()
	b.until = b.latest.Add(b.delay)
}
