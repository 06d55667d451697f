package console

import "golang.org/x/sys/unix"

// MuteEcho stops the terminal from printing what is typed ahead, which would move the cursor under a footer.
func (c *Console) MuteEcho() (restore func()) {
	fd := int(c.terminal.Fd())
	// A background process that changed the terminal would be stopped for it.
	if foreground, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP); err != nil || foreground != unix.Getpgrp() {
		return func() {}
	}
	before, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return func() {}
	}
	muted := *before
	muted.Lflag &^= unix.ECHO
	_ = unix.IoctlSetTermios(fd, setTermios, &muted)
	return func() { _ = unix.IoctlSetTermios(fd, setTermios, before) }
}
