package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/ferro/ferro/core/conf"
)

// ErrRefused says that the host is up and the process is not.
var ErrRefused = errors.New("connection refused: nothing listens there")

const otherServices = "a Spark master and a web page cannot serve ferro; check the port"

// Dialer opens connections.
type Dialer struct {
	Security Security
	Timeout  time.Duration
}

// NewDialer takes the timeout from the settings.
func NewDialer(c *conf.Conf, security Security) Dialer {
	return Dialer{security, conf.ConnectTimeout.Get(c)}
}

// Conn is one connection. It does not reconnect, because the peer may have lost its state when the connection ended.
type Conn struct {
	*grpc.ClientConn
	Address string
	raw     net.Conn
}

// Close ends the connection and its streams.
func (c *Conn) Close() {
	c.raw.Close() // first, or gRPC would wait to say goodbye to a peer that is not reading
	c.ClientConn.Close()
}

// LocalHost is the address by which this machine reaches the peer.
func (c *Conn) LocalHost() string { return c.raw.LocalAddr().(*net.TCPAddr).IP.String() }

// Dial connects and completes the handshake. Its error is written for the user, and may wrap ErrRefused or a *Mismatch.
func (d Dialer) Dial(ctx context.Context, address string, service Service) (*Conn, error) {
	conn, err := d.open(ctx, address, service)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to the %s at %s: %w", service, address, err)
	}
	unused := make(chan net.Conn, 1)
	unused <- conn
	client, err := grpc.NewClient("passthrough:///ferro",
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) {
			select {
			case conn := <-unused:
				return conn, nil
			default:
				return nil, net.ErrClosed
			}
		}),
		grpc.WithTransportCredentials(insecure.NewCredentials()), // open has secured it
		grpc.WithIdleTimeout(0), grpc.WithDisableRetry(), grpc.WithDisableServiceConfig(),
		grpc.WithStaticStreamWindowSize(Window), grpc.WithStaticConnWindowSize(connectionWindow),
		grpc.WithReadBufferSize(bufferSize), grpc.WithWriteBufferSize(bufferSize),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)),
	)
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &Conn{client, address, conn}, nil
}

func (d Dialer) open(ctx context.Context, address string, service Service) (net.Conn, error) {
	raw, err := (&net.Dialer{Timeout: d.Timeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, d.explainDial(err)
	}
	_ = raw.SetDeadline(time.Now().Add(d.Timeout)) // a closed connection fails the handshake anyway
	unwatch := context.AfterFunc(ctx, func() { raw.Close() })
	host, _, _ := net.SplitHostPort(address)
	conn, err := d.Security.connect(raw, host, service)
	if !unwatch() {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		raw.Close()
		return nil, d.explainHandshake(err, service)
	}
	return conn, raw.SetDeadline(time.Time{})
}

func (d Dialer) explainDial(err error) error {
	failure, ok := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return ErrRefused
	case !ok:
		return err
	case failure.Timeout():
		return fmt.Errorf("no answer in %v: the host is down, or a firewall drops the connection", d.Timeout)
	}
	return failure.Err
}

func (d Dialer) explainHandshake(err error, service Service) error {
	_, known := errors.AsType[*Mismatch](err)
	switch {
	case known:
		return err
	case errors.Is(err, errStranger):
		return mismatch("wrong service: %v (%s)", err, otherServices)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("it accepted the connection and said nothing for %v: it is frozen, or no ferro %s (%s)",
			d.Timeout, service, otherServices)
	case service == Executor:
		return errors.New("it closed the connection")
	}
	return fmt.Errorf("wrong service: it closed the connection without a greeting (%s)", otherServices)
}
