package batch

// Bloom is a Bloom filter over the hashes of keys. All the bits of one key lie in one word, so a test is one load.
type Bloom []uint64

// keysPerWord gives a false positive rate of about one in two hundred.
const keysPerWord = 4

// NewBloom returns an empty filter with room for n keys.
func NewBloom(n int) Bloom { return make(Bloom, n/keysPerWord+1) }

// place returns a hash's word and its bits in that word. The word is chosen by the low half of the hash, because the
// keys of one partition already agree on the top bits.
func (b Bloom) place(hash uint64) (word *uint64, bits uint64) {
	bits = 1<<(hash>>32&63) | 1<<(hash>>38&63) | 1<<(hash>>44&63) | 1<<(hash>>50&63)
	return &b[uint64(uint32(hash))*uint64(len(b))>>32], bits
}

// Add puts keys in the filter.
func (b Bloom) Add(hashes []uint64) {
	for _, hash := range hashes {
		word, bits := b.place(hash)
		*word |= bits
	}
}

// Select fills rows with the positions of the hashes that may have been added, and returns that part of it.
func (b Bloom) Select(hashes []uint64, rows []int32) []int32 {
	rows = rows[:len(hashes)]
	for i, hash := range hashes { // This is a loop of its own so that its cache misses overlap.
		word, bits := b.place(hash)
		rows[i] = int32(bit(*word&bits == bits))
	}
	n := 0
	for i, passed := range rows {
		rows[n] = int32(i)
		n += int(passed)
	}
	return rows[:n]
}
