package e2e

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
)

type jsonObject = map[string]any

// kernelMessage is a message from the kernel.
type kernelMessage struct {
	kind, parent string
	content      jsonObject
}

// kernelClient is a Jupyter client of a kernel that it has started.
type kernelClient struct {
	t                                *testing.T
	process                          *exec.Cmd
	key                              string
	iopubPort                        int
	shell, control, iopub, heartbeat zmq4.Socket
	published                        map[string][]kernelMessage // By the id of their request.
}

func startKernel(t *testing.T, flags ...string) *kernelClient {
	t.Helper()
	dir := t.TempDir()
	c := &kernelClient{t: t, key: rand.Text(), published: map[string][]kernelMessage{}}
	file := jsonObject{"transport": "tcp", "ip": "127.0.0.1", "key": c.key, "signature_scheme": "hmac-sha256"}
	var reserved []net.Listener
	for _, name := range []string{"shell", "control", "iopub", "stdin", "hb"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		orPanic(err)
		file[name+"_port"], reserved = listener.Addr().(*net.TCPAddr).Port, append(reserved, listener)
	}
	write(t, filepath.Join(dir, "connection.json"), string(toJSON(file)))
	c.process = command(t, dir,
		append([]string{"kernel", "serve", "connection.json", "-c", "spark.ui.port=0"}, flags...)...)
	for _, listener := range reserved {
		_ = listener.Close()
	}
	orPanic(c.process.Start())
	t.Cleanup(func() { _ = c.process.Wait() })

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	dial := func(open func(context.Context, ...zmq4.Option) zmq4.Socket, name string) zmq4.Socket {
		socket := open(ctx, zmq4.WithDialerRetry(20*time.Millisecond), zmq4.WithDialerMaxRetries(-1))
		orPanic(socket.Dial(fmt.Sprint("tcp://127.0.0.1:", file[name+"_port"])))
		t.Cleanup(func() { _ = socket.Close() })
		return socket
	}
	c.iopubPort = file["iopub_port"].(int)
	c.iopub = dial(zmq4.NewSub, "iopub")
	orPanic(c.iopub.SetOption(zmq4.OptionSubscribe, ""))
	c.shell, c.control, c.heartbeat = dial(zmq4.NewDealer, "shell"), dial(zmq4.NewDealer, "control"),
		dial(zmq4.NewReq, "hb")
	c.awaitSubscription()
	return c
}

// awaitSubscription asks for the kernel's info until its status is heard, as Jupyter does. Whatever a kernel publishes
// before it has taken up a new subscriber is lost.
func (c *kernelClient) awaitSubscription() {
	heard := make(chan error, 1)
	go func() {
		_, err := c.iopub.Recv()
		heard <- err
	}()
	for {
		c.ask(c.shell, "kernel_info_request", jsonObject{})
		select {
		case err := <-heard:
			orPanic(err)
			return
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func toJSON(value any) []byte {
	data, err := json.Marshal(value)
	orPanic(err)
	return data
}

func (c *kernelClient) sign(frames [][]byte) []byte {
	mac := hmac.New(sha256.New, []byte(c.key))
	for _, frame := range frames {
		mac.Write(frame)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (c *kernelClient) send(socket zmq4.Socket, kind string, content jsonObject) (id string) {
	id = rand.Text()
	signed := [][]byte{toJSON(jsonObject{"msg_id": id, "msg_type": kind}), []byte("{}"), []byte("{}"), toJSON(content)}
	orPanic(socket.Send(zmq4.NewMsgFrom(append([][]byte{[]byte("<IDS|MSG>"), c.sign(signed)}, signed...)...)))
	return id
}

func (c *kernelClient) receive(socket zmq4.Socket) (m kernelMessage) {
	c.t.Helper()
	received, err := socket.Recv()
	if err != nil || len(received.Frames) < 6 {
		c.t.Fatalf("no message from the kernel: %v; it has published %v", err, c.published)
	}
	frames := received.Frames[len(received.Frames)-5:]
	if !hmac.Equal(frames[0], c.sign(frames[1:])) {
		c.t.Fatal("the kernel's signature is wrong")
	}
	var header, parent jsonObject
	orPanic(json.Unmarshal(frames[1], &header))
	orPanic(json.Unmarshal(frames[2], &parent))
	orPanic(json.Unmarshal(frames[4], &m.content))
	m.kind, m.parent = fmt.Sprint(header["msg_type"]), fmt.Sprint(parent["msg_id"])
	return m
}

// ask returns the content of the reply to a request.
func (c *kernelClient) ask(socket zmq4.Socket, kind string, content jsonObject) jsonObject {
	c.t.Helper()
	return c.reply(socket, c.send(socket, kind, content))
}

func (c *kernelClient) reply(socket zmq4.Socket, id string) jsonObject {
	c.t.Helper()
	reply := c.receive(socket)
	if reply.parent != id {
		c.t.Fatalf("got the reply to another request: %v", reply)
	}
	return reply.content
}

// await reads what is published until a request's output contains a text, and returns that output.
func (c *kernelClient) await(id, text string) string {
	c.t.Helper()
	for {
		var all strings.Builder
		for _, m := range c.published[id] {
			if m.kind != "execute_input" {
				fmt.Fprintln(&all, m.kind, m.content)
			}
		}
		if strings.Contains(all.String(), text) {
			return all.String()
		}
		m := c.receive(c.iopub)
		c.published[m.parent] = append(c.published[m.parent], m)
	}
}

func (c *kernelClient) submit(code string) (id string) {
	return c.send(c.shell, "execute_request", jsonObject{"code": code})
}

// finish waits for a cell, checks its status and that its output has some texts in order, and returns the output.
func (c *kernelClient) finish(id, status string, wants ...string) string {
	c.t.Helper()
	reply := c.reply(c.shell, id)
	output := c.await(id, "execution_state:idle")
	if reply["status"] != status {
		c.t.Errorf("the status is %v, want %s:\n%.3000s", reply["status"], status, output)
	}
	rest := output
	for _, want := range wants {
		_, after, found := strings.Cut(rest, want)
		if rest = after; !found {
			c.t.Errorf("the output lacks %q, or has it too early:\n%.3000s", want, output)
			break
		}
	}
	return output
}

func (c *kernelClient) expect(code, status string, wants ...string) string {
	c.t.Helper()
	return c.finish(c.submit(code), status, wants...)
}

func (c *kernelClient) shutDown() {
	c.t.Helper()
	if reply := c.ask(c.control, "shutdown_request", jsonObject{"restart": true}); reply["restart"] != true {
		c.t.Errorf("the reply to a restart is %v", reply)
	}
	if err := c.process.Wait(); err != nil {
		c.t.Errorf("the kernel ended with %v", err)
	}
}
