//go:build ignore

// Switch is a network whose packets take a chosen time to arrive. It does what tc's netem does, which many kernels
// lack.
//
//	go run switch.go DEVICE=ADDRESS...
//
// It makes a TUN device for each argument, and passes each IPv4 packet to the device that has its destination address.
// The devices keep working when they are moved to other network namespaces. Each line of standard input is a new
// delay for one direction, such as 10ms, and is echoed once it holds. The program ends with its input.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"net/netip"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// headerSize is that of the virtio header before each packet. With it, the kernel hands over up to 64 KiB of TCP
	// segments at once, so the switch takes little of the processor while the MTU stays at 1,500.
	headerSize    = 10
	destinationAt = headerSize + 16
	maxPacket     = headerSize + 1<<16
	queueLength   = 1 << 16
)

type packet struct {
	data *[maxPacket]byte
	size int
	due  time.Time
}

var (
	delay   atomic.Int64
	buffers = sync.Pool{New: func() any { return new([maxPacket]byte) }}
)

func main() {
	var devices []*os.File
	queues := map[netip.Addr]chan packet{}
	for _, arg := range os.Args[1:] {
		name, address, _ := strings.Cut(arg, "=")
		device, err := openTUN(name)
		if err != nil {
			log.Fatalf("cannot make the TUN device %s: %v", name, err)
		}
		queue := make(chan packet, queueLength)
		devices, queues[netip.MustParseAddr(address)] = append(devices, device), queue
		go deliver(queue, device)
	}
	for _, device := range devices {
		go route(device, queues)
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); fmt.Println(lines.Text()) {
		next, err := time.ParseDuration(lines.Text())
		if err != nil {
			log.Fatal(err)
		}
		delay.Store(int64(next))
	}
}

func openTUN(name string) (*os.File, error) {
	request, nameErr := unix.NewIfreq(name)
	fd, openErr := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK, 0)
	if err := errors.Join(nameErr, openErr); err != nil {
		return nil, err
	}
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI | unix.IFF_VNET_HDR)
	err := errors.Join(unix.IoctlIfreq(fd, unix.TUNSETIFF, request),
		unix.IoctlSetInt(fd, unix.TUNSETOFFLOAD, unix.TUN_F_CSUM|unix.TUN_F_TSO4))
	return os.NewFile(uintptr(fd), name), err
}

func route(device *os.File, queues map[netip.Addr]chan packet) {
	for {
		data := buffers.Get().(*[maxPacket]byte)
		size, err := device.Read(data[:])
		if err != nil {
			log.Fatal(err)
		}
		if queue := queues[netip.AddrFrom4([4]byte(data[destinationAt:]))]; queue != nil {
			queue <- packet{data, size, time.Now().Add(time.Duration(delay.Load()))}
		}
	}
}

func deliver(queue <-chan packet, device *os.File) {
	for p := range queue {
		time.Sleep(time.Until(p.due))
		_, _ = device.Write(p.data[:p.size]) // A device that is down loses the packet, as a network would.
		buffers.Put(p.data)
	}
}
