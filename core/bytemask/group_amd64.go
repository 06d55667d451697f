//go:build !purego

package bytemask

// eitherInGroups sets the mask of each group. There must be at least one.
//
//go:noescape
func eitherInGroups(masks []uint64, groups []group, a, b byte)

//go:noescape
func equalInGroup(bytes *group, c byte) uint64

//go:noescape
func maybeSpaceInGroup(bytes *group) uint64
