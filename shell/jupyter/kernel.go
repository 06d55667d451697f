// Package jupyter is the Jupyter kernel: a front end of the shell that speaks Jupyter's messaging protocol.
//
// Jupyter starts the process with a connection file that names five ZeroMQ sockets. Requests on the shell socket are
// queued and answered one at a time, by the goroutine that runs cells. Requests on the control socket are answered at
// once, so that an interrupt or a shutdown reaches a kernel that is busy. Output is published on the iopub socket.
// A restart is a shutdown, after which Jupyter starts a new process.
//
// The shell gives each cell's tables, charts, progress and errors as data, and this package presents them as HTML and
// pictures. What is written straight to the process's standard output and error goes to the latest cell.
//
// The invariants are these. No request is acted on unless its signature is right. No other account on the machine can
// connect. All that a cell has printed is published before the kernel says that it is idle.
package jupyter

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/shell"
)

// queueLength is how many requests can wait in the kernel. Any more wait in their connection.
const queueLength = 4096

// Kernel is one process's connection to Jupyter.
type Kernel struct {
	codec   codec
	log     *log.Logger // It writes to Jupyter's own log, not to a cell.
	sockets []*socket
	iopub   *socket
	output  *outputStreams
	queue   chan request

	ctx      context.Context // It ends when the kernel should.
	shutDown context.CancelFunc
	started  chan struct{} // It is closed once shell or failure is set.
	shell    *shell.Shell
	failure  error // Why there is no shell.

	history history
}

// request is a message, and where its reply goes.
type request struct {
	message
	from *peer
}

// Listen opens the sockets that a connection file names, and takes over standard output and standard error.
func Listen(connectionPath string) (*Kernel, error) {
	file, err := readConnectionFile(connectionPath)
	if err != nil {
		return nil, err
	}
	k := &Kernel{codec: newCodec(file.Key), queue: make(chan request, queueLength), started: make(chan struct{})}
	k.ctx, k.shutDown = context.WithCancel(context.Background())
	err = k.openSockets(file)
	if err == nil {
		k.output, err = captureOutput(k.publish)
	}
	if err != nil {
		k.closeSockets()
		return nil, err
	}
	k.log = log.New(k.output.originalStderr, "ferro kernel: ", 0)
	for _, s := range k.sockets {
		s.log = k.log
		go s.accept()
	}
	go k.endWithJupyter()
	return k, nil
}

func (k *Kernel) openSockets(file connectionFile) error {
	ignore := func(*peer, [][]byte) {}
	k.iopub = &socket{kind: zmq4.Pub, receive: ignore}
	for _, each := range []struct {
		port   int
		socket *socket
	}{
		{file.IOPubPort, k.iopub},
		{file.ShellPort, &socket{kind: zmq4.Router, receive: k.verified(func(r request) { k.queue <- r })}},
		{file.ControlPort, &socket{kind: zmq4.Router, receive: k.verified(k.handleControl)}},
		{file.StdinPort, &socket{kind: zmq4.Router, receive: ignore}},
		{file.HeartbeatPort, &socket{kind: zmq4.Rep, receive: (*peer).send}},
	} {
		listener, err := file.listen(each.port)
		if err != nil {
			return err
		}
		each.socket.listener, each.socket.peers = listener, map[*peer]bool{}
		k.sockets = append(k.sockets, each.socket)
	}
	return nil
}

func (k *Kernel) closeSockets() {
	for _, s := range k.sockets {
		_ = s.listener.Close()
	}
}

// Close publishes the last of the output and stops listening.
func (k *Kernel) Close() {
	k.output.close()
	k.closeSockets()
}

// endWithJupyter shuts down if the Jupyter that started the kernel dies, so that a cluster gets its cores back.
func (k *Kernel) endWithJupyter() {
	if os.Getenv("JPY_PARENT_PID") != strconv.Itoa(os.Getppid()) {
		return
	}
	for parent := os.Getppid(); os.Getppid() == parent; {
		time.Sleep(time.Second)
	}
	k.shutDown()
}

// Serve answers requests with a shell until the kernel is shut down, and returns the exit status.
func (k *Kernel) Serve(sh *shell.Shell) int {
	k.shell = sh
	return sh.ServeNotebook(k.ctx, k.serve)
}

// ServeFailure answers each cell with the reason why no shell could be started. If the process just ended, the user
// would see only that the kernel had died.
func (k *Kernel) ServeFailure(failure error) {
	k.log.Print(failure)
	k.failure = failure
	k.serve(k.ctx)
}

func (k *Kernel) serve(ctx context.Context) {
	close(k.started)
	for ctx.Err() == nil {
		select {
		case r := <-k.queue:
			k.handleShell(r)
		case <-ctx.Done():
		}
	}
}

// verified passes on only the messages that are signed with the key.
func (k *Kernel) verified(handle func(request)) func(*peer, [][]byte) {
	return func(from *peer, frames [][]byte) {
		m, err := k.codec.decode(frames)
		if err != nil {
			k.log.Printf("ignored a message, because %v", err)
			return
		}
		handle(request{m, from})
	}
}

func (k *Kernel) publish(parent json.RawMessage, kind string, content object) {
	k.iopub.broadcast(k.codec.encode([][]byte{[]byte(kind)}, kind, parent, content))
}

// answer sends the reply that work makes, between the statuses busy and idle. A nil reply is not sent.
func (k *Kernel) answer(r request, work func() object) {
	k.publish(r.header, "status", object{"execution_state": "busy"})
	if reply := work(); reply != nil {
		if reply["status"] == nil {
			reply["status"] = "ok"
		}
		r.from.send(k.codec.encode(r.prefix, strings.TrimSuffix(r.kind, "_request")+"_reply", r.header, reply))
	}
	k.publish(r.header, "status", object{"execution_state": "idle"})
}

// withContent calls handle with the request's content, or replies that the content is malformed.
func withContent[T any](r request, content T, handle func(T) object) object {
	if err := json.Unmarshal(r.content, &content); err != nil {
		return errorReply(fmt.Sprintf("malformed %s: %v", r.kind, err), nil)
	}
	return handle(content)
}

func errorReply(message string, traceback []string) object {
	return object{"status": "error", "ename": "error", "evalue": message, "traceback": append([]string{}, traceback...)}
}

func (k *Kernel) handleControl(r request) {
	switch r.kind {
	case "interrupt_request":
		k.interrupt()
		k.answer(r, func() object { return object{} })
	case "shutdown_request":
		type content struct{ Restart bool }
		k.answer(r, func() object {
			return withContent(r, content{}, func(c content) object { return object{"restart": c.Restart} })
		})
		k.shutDown()
	case "kernel_info_request":
		k.answer(r, kernelInfo)
	}
}

func (k *Kernel) interrupt() {
	select {
	case <-k.started:
		if k.shell != nil {
			k.shell.Interrupt()
		}
	default: // No cell runs yet.
	}
}

func (k *Kernel) handleShell(r request) {
	switch r.kind {
	case "execute_request":
		k.handleExecute(r)
	case "kernel_info_request", "shutdown_request": // Clients of older protocols send a shutdown here.
		k.handleControl(r)
	default:
		k.answer(r, func() object { return k.query(r) })
	}
}

func kernelInfo() object {
	return object{
		"protocol_version": protocolVersion, "implementation": "ferro", "implementation_version": interp.Version(),
		"banner": "ferro " + interp.Version() + ", spark-shell for Go. Type :help for help.", "help_links": []object{},
		"language_info": object{
			"name": "go", "version": strings.TrimPrefix(runtime.Version(), "go"), "mimetype": "text/x-go",
			"file_extension": ".ferro", "pygments_lexer": "go", "codemirror_mode": "go",
		},
	}
}
