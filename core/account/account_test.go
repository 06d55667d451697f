package account

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

func connect(t *testing.T, host string) (client, server *net.TCPConn) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(host)})
	if err != nil {
		t.Skipf("cannot listen on %s: %v", host, err)
	}
	defer listener.Close()
	if client, err = net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr)); err != nil {
		t.Fatal(err)
	}
	if server, err = listener.AcceptTCP(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		client.Close()
		server.Close()
	})
	return client, server
}

func TestBothEndsOfOwnConnectionAreTrusted(t *testing.T) {
	if runtime.GOOS == "linux" {
		t.Setenv("PATH", "") // The kernel must answer, and not lsof.
	}
	for _, host := range []string{"127.0.0.1", "::1"} {
		t.Run(host, func(t *testing.T) {
			client, server := connect(t, host)
			if err := errors.Join(CheckPeer(client), CheckPeer(server)); err != nil || !OnThisMachine(client) {
				t.Error(err)
			}
		})
	}
}

// Linux may report a closed socket as root's, so a client that sends a request and leaves must not be trusted.
func TestAPeerThatHasLeftIsNotTrusted(t *testing.T) {
	for name, linger := range map[string]int{"closed": -1, "reset": 0} {
		client, server := connect(t, "127.0.0.1")
		if err := errors.Join(client.SetLinger(linger), client.Close()); err != nil {
			t.Fatal(err)
		}
		if CheckPeer(server) == nil {
			t.Errorf("a connection that was %s is trusted", name)
		}
	}
}

func TestLsofFindsTheOwner(t *testing.T) {
	if _, err := exec.LookPath("lsof"); err != nil {
		t.Skip(err)
	}
	client, _ := connect(t, "127.0.0.1")
	local, remote := addressOf(client.LocalAddr()), addressOf(client.RemoteAddr())
	if uid, err := ownerFromLsof(local, remote); err != nil || uid != os.Geteuid() {
		t.Errorf("got uid %d, %v", uid, err)
	}
}

func TestOnlyTheSocketWithBothAddressesCounts(t *testing.T) {
	const listing = "p7\nu501\nf3\nn127.0.0.1:4040\nf4\nn127.0.0.1:4040->127.0.0.1:5001\n" +
		"p8\nu502\nf3\nn[::ffff:127.0.0.1]:5002->[::ffff:127.0.0.1]:4040\nf4\nn127.0.0.1:5003->127.0.0.1:80\n"
	server := netip.MustParseAddrPort("127.0.0.1:4040")
	if uid, err := findOwner(listing, netip.MustParseAddrPort("127.0.0.1:5002"), server); err != nil || uid != 502 {
		t.Errorf("got uid %d, %v", uid, err)
	}
	for _, client := range []string{"127.0.0.1:5001", "127.0.0.1:5003", "127.0.0.2:5002"} {
		if uid, err := findOwner(listing, netip.MustParseAddrPort(client), server); !errors.Is(err, ErrOther) {
			t.Errorf("%s: got uid %d, %v", client, uid, err)
		}
	}
}

func TestWhichFoldersAreSafe(t *testing.T) {
	dir := t.TempDir()
	for mode, safe := range map[os.FileMode]bool{0o700: true, 0o775: true, 0o777 | os.ModeSticky: true, 0o777: false} {
		if err := os.Chmod(dir, mode); err != nil {
			t.Fatal(err)
		}
		if err := CheckFolder(dir); (err == nil) != safe {
			t.Errorf("mode %v: %v", mode, err)
		}
	}
	if os.Geteuid() != 0 {
		return
	}
	theirs, link := t.TempDir(), filepath.Join(dir, "link")
	if err := errors.Join(os.Chown(theirs, 54321, 54321), os.Symlink(t.TempDir(), link),
		os.Lchown(link, 54321, 54321)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{theirs, link} {
		if err := CheckFolder(path); !errors.Is(err, ErrOther) {
			t.Errorf("%s: %v", path, err)
		}
	}
}
