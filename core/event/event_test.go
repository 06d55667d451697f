package event

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

func jobIDs(into *[]int) listenerFunc {
	return func(e Event) { *into = append(*into, e.(*JobEnd).JobID) }
}

func TestListenersAddedBeforeStartMissNothing(t *testing.T) {
	var attached, subscribed []int
	bus := NewBus()
	bus.Post(&JobEnd{JobID: 1})
	bus.Attach(jobIDs(&attached))
	bus.Subscribe(jobIDs(&subscribed), 10)
	bus.Start()
	bus.Post(&JobEnd{JobID: 2})
	bus.Stop()
	bus.Post(&JobEnd{JobID: 3})
	if want := []int{1, 2}; !slices.Equal(attached, want) || !slices.Equal(subscribed, want) {
		t.Errorf("attached got %v and subscribed %v", attached, subscribed)
	}
}

func TestStuckSubscriberDropsEventsAndHoldsNobodyUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []int
		bus, stuck := NewBus(), make(chan struct{})
		queue := bus.Subscribe(listenerFunc(func(e Event) {
			<-stuck
			jobIDs(&got)(e)
		}), 2)
		bus.Start()
		for id := range 10 {
			bus.Post(&JobEnd{JobID: id})
			synctest.Wait()
		}
		close(stuck)
		bus.Stop()
		if !slices.Equal(got, []int{0, 1, 2}) || queue.Dropped() != 7 {
			t.Errorf("got %v and dropped %d", got, queue.Dropped())
		}
	})
}

func TestLoggerWritesItsLevelAndAbove(t *testing.T) {
	var out strings.Builder
	log := NewLogger(&out, Warn)
	log.Infof("hidden")
	log.Warnf("%d shown", 1)
	level, _ := ParseLevel("info")
	log.SetLevel(level)
	log.Infof("2 shown")
	log.SetLevel(Off)
	log.Errorf("hidden")
	if !regexp.MustCompile(`^\d\d:\d\d:\d\d WARN 1 shown\n\S+ INFO 2 shown\n$`).MatchString(out.String()) {
		t.Errorf("got %q", out.String())
	}
	if _, err := ParseLevel("loud"); err == nil || !strings.Contains(err.Error(), "DEBUG, INFO, WARN") {
		t.Errorf("got %v", err)
	}
}

type listenerFunc func(Event)

func (f listenerFunc) OnEvent(e Event) { f(e) }
