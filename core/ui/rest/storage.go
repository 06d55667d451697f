package rest

import (
	"cmp"
	"fmt"

	"github.com/ferro/ferro/core/status"
)

type cachedRDD struct {
	ID               int            `json:"id"`
	Name             string         `json:"name"`
	NumPartitions    int            `json:"numPartitions"`
	CachedPartitions int            `json:"numCachedPartitions"`
	StorageLevel     string         `json:"storageLevel"`
	MemoryUsed       int64          `json:"memoryUsed"`
	DiskUsed         int64          `json:"diskUsed"`
	Distribution     []distribution `json:"dataDistribution"`
	Partitions       []partition    `json:"partitions"`
}

type distribution struct {
	Address         string `json:"address"`
	MemoryUsed      int64  `json:"memoryUsed"`
	MemoryRemaining int64  `json:"memoryRemaining"`
	DiskUsed        int64  `json:"diskUsed"`
}

type partition struct {
	BlockName    string   `json:"blockName"`
	StorageLevel string   `json:"storageLevel"`
	MemoryUsed   int64    `json:"memoryUsed"`
	DiskUsed     int64    `json:"diskUsed"`
	Executors    []string `json:"executors"`
}

func (r *request) newRDD(rdd *status.CachedRDD) cachedRDD {
	reply := cachedRDD{
		ID: rdd.ID, Name: cmp.Or(rdd.Name, rdd.CallSite.String()), NumPartitions: rdd.NumPartitions,
		CachedPartitions: rdd.CachedPartitions,
		StorageLevel:     rdd.StorageLevel, MemoryUsed: rdd.MemoryUsed, DiskUsed: rdd.DiskUsed,
		Distribution: []distribution{}, Partitions: []partition{},
	}
	held, previous := map[string]distribution{}, -1
	for _, block := range r.Blocks(rdd.ID) {
		if block.Partition != previous {
			previous = block.Partition
			reply.Partitions = append(reply.Partitions, partition{
				BlockName: fmt.Sprintf("rdd_%d_%d", rdd.ID, block.Partition), StorageLevel: rdd.StorageLevel,
			})
		}
		p, d := &reply.Partitions[len(reply.Partitions)-1], held[block.ExecutorID]
		p.MemoryUsed, p.DiskUsed, p.Executors = p.MemoryUsed+block.MemoryBytes, p.DiskUsed+block.DiskBytes,
			append(p.Executors, block.ExecutorID)
		held[block.ExecutorID] = distribution{
			MemoryUsed: d.MemoryUsed + block.MemoryBytes, DiskUsed: d.DiskUsed + block.DiskBytes,
		}
	}
	for _, e := range r.Executors() {
		if d, ok := held[e.ID]; ok {
			d.Address, d.MemoryRemaining = hostPort(&e), max(e.Memory-e.MemoryUsed, 0)
			reply.Distribution = append(reply.Distribution, d)
		}
	}
	return reply
}

func listRDDs(r *request) any {
	found := []cachedRDD{}
	for _, rdd := range r.CachedRDDs() {
		found = append(found, r.newRDD(&rdd))
	}
	return found
}

func oneRDD(r *request) (any, error) {
	for _, rdd := range r.CachedRDDs() {
		if rdd.ID == r.id("rdd") {
			return r.newRDD(&rdd), nil
		}
	}
	return nil, unknown("rdd", r.PathValue("rdd"))
}
