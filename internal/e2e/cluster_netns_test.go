//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// namespace makes a host with no network, and returns the words that run a command on it.
func (r *rack) namespace(role string) (name string, on []string) {
	name = fmt.Sprintf("ferro-%s-%d", role, os.Getpid())
	if out, err := exec.Command("ip", "netns", "add", name).CombinedOutput(); err != nil {
		r.t.Skipf("cannot make a network namespace: %v: %s", err, out)
	}
	r.t.Cleanup(func() { r.ip("netns delete " + name) })
	r.ip("-n " + name + " link set lo up")
	return name, []string{"ip", "netns", "exec", name}
}

func (r *rack) ip(commands ...string) {
	r.t.Helper()
	for _, command := range commands {
		if out, err := exec.Command("ip", strings.Fields(command)...).CombinedOutput(); err != nil {
			r.t.Fatalf("ip %s: %v: %s", command, err, out)
		}
	}
}

// connect joins two namespaces with a cable. The first gets the address 10.9.0.1, and the second 10.9.0.2.
func (r *rack) connect(first, second string) {
	r.ip("-n "+first+" link add name cable type veth peer name cable netns "+second,
		"-n "+first+" address add 10.9.0.1/24 dev cable", "-n "+second+" address add 10.9.0.2/24 dev cable",
		"-n "+first+" link set cable up", "-n "+second+" link set cable up")
}

func TestADriverWithPrivateFilesOnAnotherHost(t *testing.T) {
	skipIfShort(t, "it waits for timers")
	r := newRack(t, "spark.network.timeout 6s", "spark.executor.heartbeatInterval 500ms")
	laptop, onLaptop := r.namespace("laptop")
	servers, onServers := r.namespace("servers")
	r.connect(laptop, servers)

	unguarded := r.start(r.dir, append(onServers, "ferro", "master", "--host", "10.9.0.2")...)
	unguarded.await("will not listen on 10.9.0.2 with no secret")
	unguarded.finish(exitUsage)
	r.env = append(r.env, "FERRO_SECRET=sesame")
	master := r.adoptMaster(r.start(r.dir, append(onServers, "ferro", "master", "--host", "10.9.0.2")...))
	for _, host := range []string{"10.9.0.2", "0.0.0.0"} {
		r.start(r.dir, slices.Concat(onServers, r.workerArgs("--host", host))...).await("registered with")
	}

	// The workers see another words.txt at the same path.
	home := filepath.Join(r.dir, "home")
	r.check(os.Mkdir(home, 0o700))
	r.check(os.WriteFile(filepath.Join(home, "words.txt"), []byte(strings.Repeat("decoy ", 1<<20)), 0o600))
	shell := r.start(r.dir, slices.Concat(onLaptop, []string{"unshare", "--mount", "sh", "-c",
		`mount -t tmpfs private home && cd home && yes "to be or not to be $(printf %999s)" | head -n 2000 > words.txt &&
		echo secret > note.txt &&
		exec ferro --files note.txt --master ` + r.url})...)
	shell.say(`words := sc.TextFile("words.txt", 4).FlatMap(strings.Fields)`)
	shell.say(`fmt.Println(words.Map(w => KV(w, 1)).ReduceByKey((a, b) => a + b).SortByKey().Collect())`)
	shell.await("[{be 4000} {not 2000} {or 2000} {to 4000}]")
	shell.say(`fmt.Printf("%q\n", sc.Range(0, 1).Map(x => { ` +
		`note, _ := os.ReadFile(FilePath("note.txt")); return string(note) }).First())`)
	shell.await(`"secret\n"`)
	if listening, err := exec.Command("ip", "netns", "exec", laptop, "ss", "-Hltu").Output(); err != nil ||
		len(listening) > 0 {
		t.Errorf("the driver listens (%v):\n%s", err, listening)
	}

	// The cable is out for a moment during one save, and during the next until both sides have given the other up.
	for i, whileCut := range []func(){
		func() {
			r.start(r.dir, append(onLaptop, "ferro", "--master", r.url, "-e", "1")...).fails("cannot connect")
		},
		func() { shell.await("lost the master"); master.await("no heartbeat") },
	} {
		gate := filepath.Join(r.dir, fmt.Sprint("gate", i))
		shell.say(fmt.Sprintf(`words.Repartition(3).MapPartitions(part => {
			fmt.Println("saving %d")
			for _, err := os.Stat(%[2]q); err != nil; _, err = os.Stat(%[2]q) { time.Sleep(1e6) }
			return part
		}).SaveAsTextFile("out%[1]d")`, i, gate))
		shell.await(fmt.Sprint("saving ", i))
		r.ip("-n " + laptop + " link set cable down")
		r.check(os.WriteFile(gate, nil, 0o600))
		whileCut()
		r.ip("-n " + laptop + " link set cable up")
		shell.say(fmt.Sprintf(`fmt.Println("saved", %d, sc.TextFile("out%[1]d").CountByValue())`, i))
		shell.await(fmt.Sprintf("saved %d map[be:4000 not:2000 or:2000 to:4000]", i))
	}
	shell.finish(0)
	if seen, _ := os.ReadDir(home); len(seen) != 1 {
		t.Errorf("the workers wrote to their own disk: %v", seen)
	}
}

func needsMountNamespaces(t *testing.T) {
	if out, err := exec.Command("unshare", "--map-root-user", "--mount", "true").CombinedOutput(); err != nil {
		t.Skipf("this needs the right to make Linux namespaces: %v %s", err, out)
	}
}
