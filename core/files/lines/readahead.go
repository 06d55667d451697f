package lines

import (
	"fmt"
	"io"
)

// readAheadBlocks is how many blocks may be decompressed before they are asked for.
const readAheadBlocks = 4

// readAhead decompresses on a goroutine of its own, so that one compressed file keeps one core inflating and another
// parsing. The goroutine starts only once the first block has been used up, which spares small files its cost.
type readAhead struct {
	source io.Reader
	direct int // bytes read without the goroutine

	filled  chan aheadBlock // closed when the goroutine ends
	spare   chan []byte
	stop    chan struct{}
	current aheadBlock
	used    int // bytes of current
}

type aheadBlock struct {
	data []byte
	err  error // what follows data
}

func (r *readAhead) Read(p []byte) (int, error) {
	if r.direct < blockSize {
		n, err := r.source.Read(p)
		r.direct += n
		return n, err
	}
	if r.filled == nil {
		r.start()
	}
	for r.used == len(r.current.data) {
		if r.current.err != nil {
			return 0, r.current.err
		}
		r.spare <- r.current.data
		r.current, r.used = <-r.filled, 0
	}
	n := copy(p, r.current.data[r.used:])
	r.used += n
	return n, nil
}

func (r *readAhead) start() {
	// The channels have room for every block, so that no send waits. The first Read adds the last spare one.
	r.filled, r.spare = make(chan aheadBlock, readAheadBlocks), make(chan []byte, readAheadBlocks)
	r.stop = make(chan struct{})
	for range readAheadBlocks - 1 {
		r.spare <- nil
	}
	go func() {
		defer close(r.filled)
		for block := (aheadBlock{}); block.err == nil; {
			select {
			case buffer := <-r.spare:
				block = r.fill(buffer)
				r.filled <- block
			case <-r.stop:
				return
			}
		}
	}()
}

func (r *readAhead) fill(buffer []byte) (block aheadBlock) {
	// No task's recovery covers this goroutine, and a damaged file must not end the process.
	defer func() {
		if failure := recover(); failure != nil {
			block.err = fmt.Errorf("cannot decompress it: %v", failure)
		}
	}()
	if buffer == nil {
		buffer = make([]byte, blockSize)
	}
	buffer = buffer[:blockSize]
	n := 0
	for n < len(buffer) && block.err == nil {
		var read int
		read, block.err = r.source.Read(buffer[n:])
		n += read
	}
	block.data = buffer[:n]
	return block
}

// Close waits for the goroutine, after which the source may be closed.
func (r *readAhead) Close() error {
	if r.filled != nil {
		close(r.stop)
		for range r.filled { //nolint:revive // it only drains
		}
	}
	return nil
}
