// Package account keeps the machine's other accounts out of a process that has no secret.
//
// A loopback port is open to every account on the machine. But the kernel knows which account opened each socket, so
// CheckPeer looks up the other end of a TCP connection by its two addresses. Nothing has to be configured or sent,
// which is why the owner's browser and curl need no password. On Linux it asks the kernel's sock_diag interface. On
// other systems, and on a Linux without that interface, it runs lsof.
//
// Two accounts are trusted: the process's own, and root, which can read the process's memory anyway. Whenever the
// owner of a socket or folder cannot be established, the check fails.
package account

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"syscall"
)

// ErrOther says that a connection or folder belongs to an account that is not trusted.
var ErrOther = errors.New("it belongs to another account on this machine")

var errClosed = errors.New("the connection was closed")

func checkOwner(uid int) error {
	if uid == os.Geteuid() || uid == 0 {
		return nil
	}
	return fmt.Errorf("%w (uid %d)", ErrOther, uid)
}

// OnThisMachine reports whether both ends of a TCP connection are on this machine.
func OnThisMachine(conn net.Conn) bool {
	peer := addressOf(conn.RemoteAddr()).Addr()
	return peer.IsLoopback() || peer == addressOf(conn.LocalAddr()).Addr()
}

// CheckPeer returns nil if a trusted account holds the other end of a TCP connection.
// A client must first have read from the server, because a socket has no owner until it is accepted.
func CheckPeer(conn net.Conn) error {
	peer, own := addressOf(conn.RemoteAddr()), addressOf(conn.LocalAddr())
	uid, err := socketOwner(peer, own)
	// Once a connection has been reset, a new one can take its addresses, and the answer may be about that one.
	if !isConnected(conn) {
		return errClosed
	}
	if err != nil {
		return err
	}
	return checkOwner(uid)
}

func addressOf(address net.Addr) netip.AddrPort {
	tcp, _ := address.(*net.TCPAddr)
	return unmapped(tcp.AddrPort())
}

// unmapped gives an IPv4 address its own form, whichever kind of socket it came from.
func unmapped(address netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}

func isConnected(conn net.Conn) (connected bool) {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Control(func(fd uintptr) {
		_, err := syscall.Getpeername(int(fd))
		connected = err == nil
	})
	return connected && err == nil
}

// CheckFolder returns nil unless another account could replace what this process keeps in a folder.
// Write access for the folder's group is taken to be meant.
func CheckFolder(path string) error {
	link, err := os.Lstat(path)
	if err != nil {
		return err
	}
	folder, err := os.Stat(path)
	if err != nil {
		return err
	}
	for _, info := range []fs.FileInfo{link, folder} {
		if err := checkOwner(int(info.Sys().(*syscall.Stat_t).Uid)); err != nil {
			return err
		}
	}
	// In a sticky folder, such as /tmp, only an entry's owner can rename or remove it.
	if folder.Mode().Perm()&0o002 != 0 && folder.Mode()&fs.ModeSticky == 0 {
		return errors.New("every account on this machine can write in it")
	}
	return nil
}
