package swarm

import (
	"crypto/sha256"
	"io"
	"slices"
	"sync"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
)

// fanOut is how many executors the driver, and each executor, passes content to.
const fanOut = 2

// Tracker is the driver's record of which executors have asked for which content. The zero value is empty. It is safe
// for concurrent use.
type Tracker struct {
	mu    sync.Mutex
	trees map[string]*tree // By the content's name.
}

type tree struct {
	members map[string]bool // By executor id.
	// vacancies has a parent once for each further child that it may have, the highest in the tree first. Nil is the
	// driver.
	vacancies []*protocol.Place
	// hashes is by stage, since each stage encodes a shared value anew, and perhaps in another order.
	hashes map[int64]func() ([]byte, error)
}

// Find answers a request for where content is. The reply's number is the content's size. If its texts are the id and
// address of a peer, its payload is the hashes of the pieces.
// Otherwise the driver is the source, and the payload is the first piece.
func (t *Tracker) Find(
	asker *protocol.Place, content *protocol.Content, data *io.SectionReader,
) (reply transport.Reply, err error) {
	var parent *protocol.Place
	var hashes func() ([]byte, error)
	if data.Size() > maxDirect {
		parent, hashes = t.join(asker, content, data)
	}
	if parent == nil {
		reply, err = ReadPiece(data, 0)
	} else {
		reply.Texts = []string{parent.ExecutorId, parent.Address}
		reply.Payload, err = hashes()
	}
	reply.Number = data.Size()
	return reply, err
}

// join gives an executor its parent. It returns no hashes if that is the driver, so that a small cluster computes none.
func (t *Tracker) join(
	asker *protocol.Place, content *protocol.Content, data *io.SectionReader,
) (parent *protocol.Place, hashes func() ([]byte, error)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	name := nameOf(content)
	tr := t.trees[name]
	// A member asks again if its fetch was cancelled. The others' probably were too, so the tree starts afresh.
	if tr == nil || tr.members[asker.ExecutorId] {
		tr = &tree{
			members: map[string]bool{}, vacancies: make([]*protocol.Place, fanOut),
			hashes: map[int64]func() ([]byte, error){},
		}
		if t.trees == nil {
			t.trees = map[string]*tree{}
		}
		t.trees[name] = tr
	}
	if len(tr.vacancies) > 0 {
		parent, tr.vacancies = tr.vacancies[0], tr.vacancies[1:]
	}
	tr.members[asker.ExecutorId] = true
	for range fanOut {
		tr.vacancies = append(tr.vacancies, asker)
	}
	stage := content.GetShared().GetStageKey()
	if parent != nil && tr.hashes[stage] == nil {
		tr.hashes[stage] = sync.OnceValues(func() ([]byte, error) { return hashPieces(data) })
	}
	return parent, tr.hashes[stage]
}

func hashPieces(data *io.SectionReader) (hashes []byte, err error) {
	for offset := int64(0); offset < data.Size(); offset += pieceSize {
		piece, err := ReadPiece(data, offset)
		if err != nil {
			return nil, err
		}
		hash := sha256.Sum256(piece.Payload)
		hashes = append(hashes, hash[:]...)
	}
	return hashes, nil
}

// ReadPiece answers a request for the piece that starts at an offset.
func ReadPiece(data *io.SectionReader, offset int64) (transport.Reply, error) {
	piece := make([]byte, min(max(data.Size()-offset, 0), pieceSize))
	_, err := io.ReadFull(io.NewSectionReader(data, offset, pieceSize), piece)
	return transport.Reply{Payload: piece}, err
}

// ExecutorLost keeps an executor from being given any more children.
func (t *Tracker) ExecutorLost(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, tr := range t.trees {
		if tr.members[id] {
			delete(tr.members, id)
			tr.vacancies = slices.DeleteFunc(tr.vacancies, func(p *protocol.Place) bool { return p.GetExecutorId() == id })
		}
	}
}

// Release forgets a shared value that executors are told to drop.
func (t *Tracker) Release(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.trees, sharedName(key))
}
