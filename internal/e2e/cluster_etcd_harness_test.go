//go:build linux

package e2e

import (
	"cmp"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
)

// etcdSocket is in the rack's folder. etcd wants a port even in the name of a Unix socket.
const etcdSocket = "client:0"

// etcd starts an etcd server, with the data of any earlier one in the rack. The scheme is unix or, for TLS, unixs.
func (r *rack) etcd(scheme string, args ...string) *running {
	program, err := exec.LookPath(cmp.Or(os.Getenv("FERRO_TEST_ETCD"), "etcd"))
	if err != nil && os.Getenv("FERRO_TEST_ETCD") == "" {
		r.t.Skip("put etcd on PATH, or name it in FERRO_TEST_ETCD")
	}
	r.check(err)
	client, peer := scheme+"://"+etcdSocket, "unix://peer:0"
	r.check(os.RemoveAll(filepath.Join(r.dir, etcdSocket))) // A server that was killed leaves its socket behind.
	p := r.start(r.dir, append([]string{
		program, "--data-dir", "etcd", "--listen-client-urls", client, "--advertise-client-urls", client,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default=" + peer,
	}, args...)...)
	p.await("ready to serve client requests")
	return p
}

// cable is a TCP proxy to the rack's etcd, which simulates a network partition. While it is cut, it holds back the
// bytes in both directions, and keeps the connections open.
type cable struct {
	address string
	gate    sync.RWMutex
}

func (r *rack) cable() *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.check(err)
	r.t.Cleanup(func() { listener.Close() })
	c := &cable{address: listener.Addr().String()}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("unix", filepath.Join(r.dir, etcdSocket)); err != nil {
				near.Close()
			} else {
				go c.carry(near, far)
				go c.carry(far, near)
			}
		}
	}()
	return c
}

func (c *cable) cut() (mend func()) {
	c.gate.Lock()
	return c.gate.Unlock
}

func (c *cable) carry(from io.Reader, to io.WriteCloser) {
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, readErr := from.Read(buffer)
		c.gate.RLock()
		_, writeErr := to.Write(buffer[:n])
		c.gate.RUnlock()
		if readErr != nil || writeErr != nil {
			return
		}
	}
}

// candidate is a master that has a web page, and keeps its port when it is started again.
type candidate struct {
	*running
	*cable
	args       []string
	port, page string
}

func (r *rack) candidate(args ...string) *candidate {
	c := &candidate{args: args, port: "0"}
	c.launch(r)
	return c
}

func (c *candidate) launch(r *rack) {
	c.running = r.ferro(append([]string{"master", "--port", c.port, "--webui-port", "0", "-c", "spark.ui.enabled=true"},
		c.args...)...)
	c.await("web UI at")
	r.eventually("the master prints its URL", func() bool {
		return c.ended() || strings.HasSuffix(c.stdout.String(), "\n")
	})
	c.port = strings.TrimPrefix(strings.TrimSpace(c.stdout.String()), "spark://127.0.0.1:")
	c.page = regexp.MustCompile(`web UI at (\S+)`).FindStringSubmatch(c.stderr.String())[1]
}

func (c *candidate) restart() {
	c.signal(syscall.SIGKILL)
	<-c.done
	c.launch(c.rack)
}

// etcdMasters starts three masters, each with its own cable to etcd, and puts them all in the rack's URL.
func (r *rack) etcdMasters() (masters []*candidate) {
	var addresses []string
	for range 3 {
		cable := r.cable()
		m := r.candidate("-c", "spark.deploy.recoveryMode=ETCD", "-c", "ferro.deploy.etcd.sessionTtl=2s",
			"-c", "ferro.deploy.etcd.endpoints="+cable.address)
		m.cable = cable
		masters, addresses = append(masters, m), append(addresses, "127.0.0.1:"+m.port)
	}
	r.url = "spark://" + strings.Join(addresses, ",")
	return masters
}

type masterStatus struct {
	Status  string
	Workers []struct {
		State            string
		Cores, CoresUsed int
	}
	ActiveApps []struct{ ID, State string }
}

func (c *candidate) status() (status masterStatus) {
	reply, err := (&http.Client{Timeout: patience}).Get(c.page + "/json/")
	c.check(err)
	defer reply.Body.Close()
	c.check(json.NewDecoder(reply.Body).Decode(&status))
	return status
}

// leader waits until one of the masters leads and the others stand by. The leader may still be recovering, as when it
// waits for a shell that has ended.
func (r *rack) leader(masters ...*candidate) (leader *candidate) {
	r.t.Helper()
	r.eventually("one master leads", func() bool {
		leader = nil
		standbys := 0
		for _, m := range masters {
			switch m.status().Status {
			case "ALIVE", "RECOVERING":
				leader = m
			case "STANDBY":
				standbys++
			}
		}
		return leader != nil && standbys == len(masters)-1
	})
	return leader
}
