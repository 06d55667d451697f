package kubernetes

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func TestDelaysDoubleUntilAllIsCalm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b backoff
		var delays []time.Duration
		for i := range 10 {
			if i == 8 {
				time.Sleep(backoffReset)
			}
			b.fail()
			delays = append(delays, time.Until(b.until))
			time.Sleep(time.Until(b.until))
		}
		if got, want := fmt.Sprint(delays), "[250ms 500ms 1s 2s 4s 8s 16s 16s 250ms 500ms]"; got != want {
			t.Errorf("the delays are %s, want %s", got, want)
		}
	})
}
