//go:build !linux

package account

import "net/netip"

// socketOwner returns the user id that holds the TCP socket with these addresses.
func socketOwner(local, remote netip.AddrPort) (uid int, err error) {
	return ownerFromLsof(local, remote)
}
