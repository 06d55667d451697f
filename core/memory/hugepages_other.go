//go:build !linux

package memory

func adviseHugePages(int64) {}
