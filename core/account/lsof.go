package account

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const lsofTimeout = 10 * time.Second

// ownerFromLsof returns the user id of the process that holds the socket with these addresses.
// Unless it runs as root, lsof sees only this account's processes.
func ownerFromLsof(local, remote netip.AddrPort) (uid int, err error) {
	program := "lsof"
	if runtime.GOOS == "darwin" {
		program = "/usr/sbin/lsof" // It comes with the system, but is not on every PATH.
	}
	ctx, cancel := context.WithTimeout(context.Background(), lsofTimeout)
	defer cancel()
	listing, err := exec.CommandContext(ctx, program, "-nPw", fmt.Sprint("-iTCP:", local.Port()), "-Fun").Output()
	// It exits with status 1 when it finds nothing.
	if exit, ran := errors.AsType[*exec.ExitError](err); err != nil && (!ran || exit.ExitCode() != 1) {
		return 0, fmt.Errorf("cannot tell which account it belongs to: %w", err)
	}
	return findOwner(string(listing), local, remote)
}

// findOwner reads lsof's field output, in which a line "u501" gives the owner of the sockets that follow, and a line
// "n127.0.0.1:50000->127.0.0.1:4040" is a socket.
func findOwner(listing string, local, remote netip.AddrPort) (int, error) {
	owner := ""
	for line := range strings.SplitSeq(listing, "\n") {
		if uid, ok := strings.CutPrefix(line, "u"); ok {
			owner = uid
		} else if name, ok := strings.CutPrefix(line, "n"); ok {
			from, to, _ := strings.Cut(name, "->")
			if isAddress(from, local) && isAddress(to, remote) {
				return strconv.Atoi(owner)
			}
		}
	}
	return 0, ErrOther
}

func isAddress(text string, want netip.AddrPort) bool {
	address, err := netip.ParseAddrPort(text)
	return err == nil && unmapped(address) == want
}
