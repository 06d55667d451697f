package files

import (
	"errors"
	"strings"
	"testing"

	"github.com/ferro/ferro/core/batch"
)

func TestWhichSavesARerunSkips(t *testing.T) {
	for _, test := range []struct {
		replay      bool
		saves, want string // the table old exists, and new does not
	}{
		{true, "old:error old:append", "skip skip"},
		{true, "new:append new:append", "run run"},
		{true, "old:overwrite old:append", "run run"},
		{true, "old:partitions old:append", "skip skip"},
		{true, "old/Zone=a:overwrite old:append", "skip skip"},
		{false, "old:error old:append old:partitions new:error", "skip run run run"},
	} {
		dir, reports := tree(t, "old/Zone=a/part-00000.csv", "N\n1\n"), 0
		s, ctx := New(Settings{}), t.Context()
		s.UseRerun(&Rerun{Replay: test.replay, Report: func(string) { reports++ }})
		var got []string
		for call := range strings.FieldsSeq(test.saves) {
			name, mode, _ := strings.Cut(call, ":")
			options := []string{"mode=" + strings.Replace(mode, "partitions", "overwrite", 1)}
			if mode != "overwrite" {
				options = append(options, "partitionBy=Zone")
			}
			job, err := s.Begin(ctx, Output{CSV, dir + "/" + name, options, batch.For[zoned]()})
			if errors.Is(err, ErrSkipped) {
				got = append(got, "skip")
				continue
			}
			must(t, err)
			must(t, s.Commit(ctx, job, nil))
			got = append(got, "run")
		}
		equal(t, test.saves+": "+strings.Join(got, " "), test.saves+": "+test.want)
		equal(t, reports, strings.Count(test.want, "skip"))
	}
}
