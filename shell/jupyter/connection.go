package jupyter

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"
)

const signatureScheme = "hmac-sha256"

// connectionFile is what Jupyter writes to tell a kernel where to listen, and the key to sign with.
type connectionFile struct {
	Transport       string `json:"transport"`
	IP              string `json:"ip"` // For the ipc transport, it is the start of the sockets' paths.
	ShellPort       int    `json:"shell_port"`
	ControlPort     int    `json:"control_port"`
	IOPubPort       int    `json:"iopub_port"`
	StdinPort       int    `json:"stdin_port"`
	HeartbeatPort   int    `json:"hb_port"`
	Key             string `json:"key"`
	SignatureScheme string `json:"signature_scheme"`
}

func readConnectionFile(path string) (file connectionFile, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return file, err
	}
	err = json.Unmarshal(data, &file)
	if err == nil {
		err = file.validate()
	}
	if err != nil {
		return file, fmt.Errorf("cannot use the connection file %s: %w", path, err)
	}
	return file, nil
}

func (f connectionFile) validate() error {
	switch {
	case f.Transport != "tcp" && f.Transport != "ipc":
		return fmt.Errorf("the transport is %q, and must be tcp or ipc", f.Transport)
	case f.IP == "":
		return errors.New("it has no ip")
	case f.Key == "":
		return errors.New("it has no key, and the kernel takes only signed messages")
	case f.SignatureScheme != signatureScheme:
		return fmt.Errorf("the signature scheme is %q, and must be %s", f.SignatureScheme, signatureScheme)
	}
	return nil
}

func (f connectionFile) listen(port int) (net.Listener, error) {
	if f.Transport == "tcp" {
		return net.Listen("tcp", net.JoinHostPort(f.IP, strconv.Itoa(port)))
	}
	// A socket's file takes its mode from the umask when it is made, so setting the mode later would leave a gap.
	defer syscall.Umask(syscall.Umask(0o077))
	return net.Listen("unix", f.IP+"-"+strconv.Itoa(port))
}
