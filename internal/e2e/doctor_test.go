//go:build linux

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestDoctor(t *testing.T) {
	t.Parallel()
	healthy := runWith(t, nil, "doctor")
	healthy.expectSaid(t, "ok       runtime ", "ok       Go ", "ok       C compiler ",
		"ok       cache ", "ok       plugin ",
		"ferro.tier=native")
	if healthy.err != nil {
		t.Error(healthy.err)
	}

	noLinker := runWith(t, withBrokenLinker(t), "doctor")
	noLinker.expectError(t, "")
	noLinker.expectSaid(t, "ok       Go ", "FAILED   C compiler ", "build-essential", "skipped  plugin ", "ok       job ")

	file := filepath.Join(t.TempDir(), "file")
	write(t, file, "")
	sick := runWith(t, []string{"CC=no-such-cc"}, "doctor", "-c", "ferro.go.path="+file, "-c", "ferro.cache.dir="+file)
	sick.expectError(t, "")
	sick.expectSaid(t, "which is no Go toolchain", "install it, or unset CC", "set ferro.cache.dir",
		"ferro.tier=interpreted")
}

func TestDoctorTriesTheCluster(t *testing.T) {
	skipIfShort(t, "it compiles")
	r := newRack(t)
	r.master()
	doctor := append([]string{"doctor"}, r.withCompiler()...)
	said := r.ferro(append(doctor, "-c", "ferro.scheduler.resourceTimeout=1s")...).finish(exitFailed)
	if !strings.Contains(said, "FAILED   job ") || !strings.Contains(said, "the master has no workers") {
		t.Error(said)
	}
	r.worker()
	if said := r.ferro(doctor...).finish(0); !strings.Contains(said, "a shuffle ran on "+r.url) {
		t.Error(said)
	}
}
