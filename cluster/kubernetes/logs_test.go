package kubernetes

import (
	"strings"
	"testing"
)

func TestFollowingALogCopiesEachLineOnce(t *testing.T) {
	const a, b, c = "2030-01-02T03:04:05.1Z ", "2030-01-02T03:04:06.2Z ", "2030-01-02T04:04:06.3+01:00 "
	var cursor logCursor
	var out strings.Builder
	for i, answer := range []string{
		a + "one\n" + b + "two\n" + b + "thr",
		b + "two\n" + b + "three\n",
		b + "two\n" + b + "three\n",
		c + "four, after the log was rotated\n",
		c + "four, after the log was rotated\n" + c + "five",
	} {
		if readErr, writeErr := cursor.copyNew(strings.NewReader(answer), i == 4, &out); readErr != nil || writeErr != nil {
			t.Fatal(readErr, writeErr)
		}
	}
	if want := "one\ntwo\nthree\nfour, after the log was rotated\nfive"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}
