//go:build linux

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// mishaps are what may happen to a cache: a full disk, a bad sector, or a user who clears it.
var mishaps = map[string]func(cache string) error{
	"cut short": func(cache string) error {
		return eachFile(cache, func(path string, content []byte) error { return os.Truncate(path, int64(len(content)/2)) })
	},
	"overwritten": func(cache string) error {
		return eachFile(cache, func(path string, content []byte) error {
			for i := len(content) / 8; i < len(content)/2; i++ {
				content[i] ^= 0x55
			}
			return os.WriteFile(path, content, 0o600)
		})
	},
	"deleted": os.RemoveAll,
}

func eachFile(dir string, change func(path string, content []byte) error) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return change(path, content)
	})
}

func TestADamagedPluginIsBuiltAgain(t *testing.T) {
	skipIfShort(t, "it compiles")
	t.Parallel()
	cache := t.TempDir()
	job := func(tier string) outcome {
		return run(command(t, ".", "-c", "ferro.cache.dir="+cache, "-c", "ferro.tier="+tier,
			"-e", "sc.Range(0, 1000, 2).Map(i => i*3 + 1).Sum()"))
	}
	job("native").expect(t, "1499500\n")
	for _, name := range []string{"cut short", "overwritten"} {
		if err := mishaps[name](cache); err != nil {
			t.Fatal(err)
		}
		job("auto").expect(t, "1499500\n")
		job("native").expect(t, "1499500\n")
	}
}

// After each mishap, the shell runs code that it loaded before, and code that it has yet to compile.
func TestAShellOutlivesItsPluginCache(t *testing.T) {
	skipIfShort(t, "it compiles")
	r := newRack(t)
	cache := filepath.Join(r.dir, "cache")
	shell := r.ferro("--master", "local[2]", "-c", "ferro.tier=native", "-c", "ferro.cache.dir="+cache)
	shell.say("triples := sc.Range(0, 1000, 2).Map(i => i*3 + 1); triples.Sum()")
	shell.await("= 1499500")
	factor := 1
	for _, mishap := range mishaps {
		r.check(mishap(cache))
		factor++
		shell.say(fmt.Sprintf("triples.Map(i => i * %d).Sum()", factor))
		shell.await(fmt.Sprint("= ", 1499500*factor))
	}
	if log := shell.stderr.String(); strings.Contains(log, "warning") {
		t.Error(log)
	}
}

// The executor comes after the cache has gone, so the driver must send plugins that it no longer has on disk.
func TestExecutorsGetPluginsWhoseCacheIsGone(t *testing.T) {
	skipIfShort(t, "it compiles")
	r := newRack(t, withoutGo, "ferro.scheduler.resourceTimeout 0")
	r.master()
	first := r.worker()
	cache := filepath.Join(r.dir, "cache")
	shell := r.ferro(append(r.withCompiler(), "-c", "ferro.tier=native", "-c", "ferro.cache.dir="+cache)...)
	shell.say("triples := sc.Range(0, 1000, 2).Map(i => i*3 + 1); triples.Sum()")
	shell.await("= 1499500")

	r.check(mishaps["cut short"](cache))
	r.check(mishaps["deleted"](cache))
	r.check(first.cmd.Process.Signal(os.Interrupt))
	<-first.done
	r.worker()
	shell.say("triples.Sum() + 1")
	shell.await("= 1499501")
}
