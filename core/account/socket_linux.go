package account

import (
	"encoding/binary"
	"errors"
	"net/netip"

	"golang.org/x/sys/unix"
)

// socketID is struct inet_diag_sockid of <linux/inet_diag.h>. Ports and addresses are in network order.
type socketID struct {
	LocalPort, RemotePort [2]byte
	Local, Remote         [16]byte
	Interface             uint32
	Cookie                [2]uint32
}

// diagRequest is a netlink message that holds a struct inet_diag_req_v2.
type diagRequest struct {
	Header           unix.NlMsghdr
	Family, Protocol uint8
	_                [2]uint8
	States           uint32
	ID               socketID
}

// diagReply is a netlink message that holds a struct inet_diag_msg.
type diagReply struct {
	Header     unix.NlMsghdr
	_, State   uint8
	_          [2]uint8
	ID         socketID
	_          [3]uint32
	UID, Inode uint32
}

const (
	anyValue = ^uint32(0) // for the states and the cookie of a request

	// These are the TCP states of a socket that has no connection.
	stateSynSent = 2
	stateListen  = 10
)

// socketOwner returns the user id that opened the TCP socket with these addresses.
func socketOwner(local, remote netip.AddrPort) (uid int, err error) {
	reply, err := askKernel(newDiagRequest(local, remote))
	if err != nil {
		return ownerFromLsof(local, remote)
	}
	// A socket that its process has closed has no inode, and may be reported as root's. Where no connection matches,
	// the kernel answers with a socket that listens on the local address.
	if reply.Inode == 0 || reply.State == stateListen || reply.State == stateSynSent {
		return 0, errClosed
	}
	return int(reply.UID), nil
}

func newDiagRequest(local, remote netip.AddrPort) *diagRequest {
	r := &diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: anyValue}
	r.Header = unix.NlMsghdr{Len: uint32(binary.Size(r)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if local.Addr().Is4() {
		r.Family = unix.AF_INET
	}
	binary.BigEndian.PutUint16(r.ID.LocalPort[:], local.Port())
	binary.BigEndian.PutUint16(r.ID.RemotePort[:], remote.Port())
	copy(r.ID.Local[:], local.Addr().AsSlice())
	copy(r.ID.Remote[:], remote.Addr().AsSlice())
	r.ID.Cookie = [2]uint32{anyValue, anyValue}
	return r
}

func askKernel(request *diagRequest) (*diagReply, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	message, _ := binary.Append(nil, binary.NativeEndian, request) // Its size is fixed, so this cannot fail.
	if err := unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return nil, err
	}
	// The kernel has queued its answer by the time that Sendto returns.
	buffer := make([]byte, 1024)
	n, _, err := unix.Recvfrom(fd, buffer, unix.MSG_DONTWAIT)
	if err != nil {
		return nil, err
	}
	reply := &diagReply{}
	if _, err := binary.Decode(buffer[:n], binary.NativeEndian, reply); err != nil {
		return nil, err
	}
	if reply.Header.Type != unix.SOCK_DIAG_BY_FAMILY {
		return nil, errors.New("the kernel did not find the socket")
	}
	return reply, nil
}
