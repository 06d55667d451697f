//go:build linux

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// onEach declares a function that runs f once on each of n executors, and prints the distinct results. Its tasks wait
// for each other, so no executor can take two.
const onEach = `func onEach(name string, n int, f func() int) {
	fmt.Println(name, sc.Range(0, n, n).Map(i => {
		os.WriteFile(fmt.Sprint(os.Getenv("RACK"), "/", name, i), nil, 0o600)
		for here := 0; here < n; time.Sleep(5 * time.Millisecond) {
			arrived, _ := filepath.Glob(os.Getenv("RACK") + "/" + name + "*")
			here = len(arrived)
		}
		return f()
	}).CountByValue())
}`

// written returns how many bytes a process has written, to files and sockets together.
func (p *running) written() (bytes int) {
	_, count, _ := strings.Cut(read(p.t, fmt.Sprint("/proc/", p.cmd.Process.Pid, "/io")), "wchar:")
	_, err := fmt.Sscan(count, &bytes)
	p.check(err)
	return bytes
}

// copiesSent runs a line, and returns how many times size bytes the driver wrote meanwhile.
func (p *running) copiesSent(size int, line, want string) int {
	before := p.written()
	p.say(line)
	p.await(want)
	return (p.written() - before) / size
}

func TestExecutorsPassBroadcastsOnAndFallBackOnTheDriver(t *testing.T) {
	const size = 4 << 20
	r := newRack(t, withoutGo, unhurried)
	r.master()
	r.worker("--cores", "5", "--memory", "5g")
	shell := r.ferro("--master", r.url, "--executor-cores", "1")
	shell.say(`import "path/filepath"` + "\n" + onEach)
	shell.say(fmt.Sprintf(`text := sc.Broadcast(strings.Repeat("ab", %d))`, size/2))
	const count = `onEach(%q, %d, func() int { return strings.Count(text.Value(), "ab") })`
	if copies := shell.copiesSent(size, fmt.Sprintf(count, "first", 5), "first map[2097152:5]"); copies != 2 {
		t.Errorf("for five executors, the driver sent %d copies", copies)
	}

	r.worker()
	if copies := shell.copiesSent(size, fmt.Sprintf(count, "later", 6), "later map[2097152:6]"); copies != 0 {
		t.Errorf("for an executor that came later, the driver sent %d copies", copies)
	}

	damaged := 0
	r.check(filepath.WalkDir(r.dir, func(path string, _ os.DirEntry, _ error) error {
		if strings.HasPrefix(filepath.Base(path), "copy-") {
			write(t, path, strings.Replace(read(t, path), "abab", "abba", 1))
			damaged++
		}
		return nil
	}))
	r.worker()
	copies := shell.copiesSent(size, fmt.Sprintf(count, "damaged", 7), "damaged map[2097152:7]")
	if copies != 1 || damaged != 6 {
		t.Errorf("with %d damaged copies, the driver sent %d", damaged, copies)
	}
	shell.finish(0)
}

func TestExecutorsPassPluginsAndFilesOn(t *testing.T) {
	skipIfShort(t, "it compiles")
	r := newRack(t, unhurried)
	needsMountNamespaces(t)
	noise := make([]byte, 4<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	write(t, filepath.Join(r.dir, "noise"), string(noise))
	r.check(os.Mkdir(filepath.Join(r.dir, "private"), 0o700))
	r.master()
	r.worker("--cores", "2", "--memory", "2g", "-c", "ferro.go.path=none")
	shell := r.start(r.dir, "unshare", "--map-root-user", "--mount", "sh", "-c",
		"mount -t tmpfs private private && cp noise private && exec ferro --files private/noise --executor-cores 1 "+
			"-c ferro.tier=native --master "+r.url)
	shell.say(`import "path/filepath"` + "\n" + onEach)
	shell.say(`func measure() int { content, _ := os.ReadFile(FilePath("noise")); return len(content) }
		func both() { onEach("two", 2, measure); onEach("five", 5, measure) }
		both()`)
	shell.await("two map[4194304:2]")
	// The driver has now compiled all that it will, and so writes nothing but messages.
	before := shell.written()
	r.worker("--cores", "3", "--memory", "3g", "-c", "ferro.go.path=none")
	shell.await("five map[4194304:5]")
	if sent := shell.written() - before; sent > 512<<10 {
		t.Errorf("for three more executors, the driver sent %d bytes", sent)
	}
	shell.finish(0)
}
