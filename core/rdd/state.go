package rdd

// Name is what SetName gave the RDD, or empty.
func (r *RDD) Name() string {
	r.v.sc.lineage.Lock()
	defer r.v.sc.lineage.Unlock()
	return r.v.name
}

// StorageLevel is the level at which the RDD is kept, if it is.
func (r *RDD) StorageLevel() (level StorageLevel, isKept bool) {
	r.v.sc.lineage.Lock()
	defer r.v.sc.lineage.Unlock()
	if !r.v.cached() {
		return 0, false
	}
	return r.v.cache.level, true
}

// IsCheckpointed reports whether a checkpoint of either kind has been written.
func (r *RDD) IsCheckpointed() bool {
	r.v.sc.lineage.Lock()
	defer r.v.sc.lineage.Unlock()
	return r.v.checkpoint == checkpointed || r.v.checkpoint == locallyCheckpointed
}

// LocalProperty is what SetLocalProperty set, or empty.
func (sc *Context) LocalProperty(key string) string {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	return sc.properties[key]
}
