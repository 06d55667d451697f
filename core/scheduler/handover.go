package scheduler

import (
	"slices"

	"github.com/ferro/ferro/core/executor"
)

const (
	transfersAtOnce = 4
	// blocksPerTransfer is small, since blocks only count as moved when their transfer has ended.
	blocksPerTransfer = 16
	copyAttempts      = 3
)

// handOver keeps a draining executor's blocks flowing to its peers.
func (m *Machine) handOver(d *drain) {
	e := d.executor
	if len(d.transfers) == 0 && (len(d.queue) == 0 && len(e.running) == 0 || d.running != len(e.running)) {
		d.running = len(e.running)
		d.queue = slices.DeleteFunc(m.dag.blocksOnlyOn(e.ID),
			func(block BlockID) bool { return d.attempts[block] >= copyAttempts })
	}
	if len(d.queue) == 0 || len(d.transfers) == transfersAtOnce || m.tasks.executors.staying == 0 {
		return
	}
	peers := m.peersOf(e)
	for len(d.queue) > 0 && len(d.transfers) < transfersAtOnce {
		n := min((len(d.queue)-1)/(transfersAtOnce-len(d.transfers))+1, blocksPerTransfer)
		transfer := &Transfer{
			ID: m.transfers, From: e.ExecutorInfo, To: peers[m.transfers%int64(len(peers))].ExecutorInfo, Blocks: d.queue[:n],
		}
		m.transfers++
		d.queue, d.transfers = d.queue[n:], append(d.transfers, transfer)
		m.fleet.CopyBlocks(transfer)
	}
}

// peersOf prefers other hosts, since a whole machine is what usually goes.
func (m *Machine) peersOf(e *executorState) []*executorState {
	peers := m.tasks.executors.listStaying()
	if m.tasks.executors.perHost[e.Host] == len(peers) {
		return peers
	}
	return slices.DeleteFunc(peers, func(peer *executorState) bool { return peer.Host == e.Host })
}

// cancelTransfersTo forgets what was on its way to an executor that will not stay, so that it is sent to another.
func (m *Machine) cancelTransfersTo(executorID string) {
	for _, d := range m.drains {
		d.transfers, d.running = slices.DeleteFunc(d.transfers, func(t *Transfer) bool { return t.To.ID == executorID }), -1
	}
}

// BlocksCopied moves the map outputs of a transfer. Its receiver has reported the cached partitions itself.
func (m *Machine) BlocksCopied(transferID int64, copied []bool) {
	for _, d := range m.drains {
		i := slices.IndexFunc(d.transfers, func(t *Transfer) bool { return t.ID == transferID })
		if i < 0 {
			continue
		}
		transfer := d.transfers[i]
		d.transfers, d.running = slices.Delete(d.transfers, i, i+1), -1
		for j, block := range transfer.Blocks {
			d.attempts[block]++
			switch {
			case j >= len(copied) || !copied[j]:
			case !block.Cached:
				m.dag.outputs.move(block, transfer)
			case !m.dag.irreplaceable(block):
				d.attempts[block] = copyAttempts // if it has been evicted since, there is no room for it
			}
		}
	}
}

// MovedOutputs returns the outputs of a shuffle that have been handed over, in no order.
func (m *Machine) MovedOutputs(shuffleID int) (moved []*executor.MapStatus) {
	if o := m.dag.outputs.shuffles[shuffleID]; o != nil {
		for partition := range o.moved {
			moved = append(moved, o.statuses[partition])
		}
	}
	return moved
}
