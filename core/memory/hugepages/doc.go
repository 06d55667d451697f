// Package hugepages has Go's heap backed by huge pages, where Linux gives those only on request. Page faults and TLB
// misses otherwise take a fifth of the time of a shuffle, and as much of a process's first tenth of a second.
//
// Go has no setting for this, and advice holds only for memory that is already mapped. So Advise grows the heap by an
// allocation that is never touched, marks the whole heap, and frees that allocation for later ones to use.
package hugepages
