//go:build linux

package e2e

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// Each script makes a round trip, with an executor killed mid-save, and tries each mode. FERRO_TEST_ROWS says how many
// rows there are.
func TestQueriesAndSavesToTables(t *testing.T) {
	skipIfShort(t, "the first build of the drivers is slow")
	for _, name := range []string{"sqlite", "postgres"} {
		for _, master := range []string{"local[2]", "local-cluster[2,1,1024]"} {
			t.Run(name+"/"+master, func(t *testing.T) {
				r := offline(t)
				script, _ := filepath.Abs(teamProject + "/database/" + name + ".ferro")
				args := []string{"run", "--master", master, script, cmp.Or(os.Getenv("FERRO_TEST_ROWS"), "24000"), r.dir}
				if name == "postgres" {
					args = append(args, r.postgres())
				}
				r.ferro(args...).prints("staging left: 0\n")
			})
		}
	}
}

// postgres runs a server on loopback until the test ends, and returns its DSN.
func (r *rack) postgres() string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	bin := os.Getenv("FERRO_TEST_POSTGRES")
	if bin == "" && len(found) == 0 {
		r.t.Skip("install Debian's postgresql, or set FERRO_TEST_POSTGRES to the folder of its programs")
	} else if bin == "" {
		bin = found[len(found)-1]
	}
	dir, err := os.MkdirTemp("", "postgres-") // t.TempDir is closed to the server's user
	r.check(err)
	r.t.Cleanup(func() { os.RemoveAll(dir) })
	var user *syscall.Credential
	if os.Getuid() == 0 { // the server refuses to run as root
		const nobody = 65534
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		r.check(os.Chown(dir, nobody, nobody))
	}
	r.check(os.WriteFile(dir+"/password", []byte("hush"), 0o644))
	call := func(program string, args ...string) {
		cmd := exec.Command(filepath.Join(bin, program), append([]string{"--pgdata", dir + "/data"}, args...)...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: user}
		if out, err := cmd.CombinedOutput(); err != nil {
			r.t.Fatalf("%s: %v\n%s", program, err, out)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.check(err)
	port := listener.Addr().(*net.TCPAddr).Port
	listener.Close()
	call("initdb", "--no-sync", "--username=ann", "--pwfile=password", "--auth=scram-sha-256",
		"--encoding=UTF8", "--locale=C")
	call("pg_ctl", "start", "--wait", "--log=log", "-o", fmt.Sprintf("-h 127.0.0.1 -p %d -k '' -c fsync=off", port))
	r.t.Cleanup(func() { call("pg_ctl", "stop", "--wait", "--mode=immediate") })
	return fmt.Sprintf("postgres://ann:hush@127.0.0.1:%d/postgres", port)
}
