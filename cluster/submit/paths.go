package submit

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/files"
)

// This file finds the paths that only the submitter can see. A relative one is refused here. An absolute one is noted,
// for the driver to look for on its own machine before the script runs.

// Reads notes a path, a pattern or a list of them that the script reads.
func (j *Job) Reads(written string) error {
	for _, path := range files.LocalPaths(written) {
		if filepath.IsAbs(path) {
			j.need(path)
		} else if matches, _ := filepath.Glob(path); slices.ContainsFunc(matches, j.leavesBehind) {
			return fmt.Errorf("%s is on this machine, and the driver will not see it: "+
				"give it with --files, or use an absolute path on a shared mount, or S3", path)
		}
	}
	return nil
}

// Writes notes a path that the script saves to.
func (j *Job) Writes(written string) error {
	for _, path := range files.LocalPaths(written) {
		if !filepath.IsAbs(path) {
			return fmt.Errorf("%s is a relative path, so it would be saved in the driver's own folder on the cluster: "+
				"use an absolute path on a shared mount, or S3", path)
		}
		j.need(filepath.Dir(path))
	}
	return nil
}

func (j *Job) leavesBehind(path string) bool {
	return !slices.ContainsFunc(j.Files, func(f File) bool { return f.Path == filepath.Clean(path) })
}

// need notes as much of a path as exists. The rest is a pattern, or is yet to be written.
func (j *Job) need(path string) {
	for !exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	j.Needed = append(j.Needed, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// checkArguments takes for a path each argument, or value of a --flag=VALUE, that has a dot or a slash in it. A plain
// word is left alone, even if a folder happens to have that name.
func (j *Job) checkArguments() error {
	for _, arg := range j.Args[1:] {
		if _, value, hasValue := strings.Cut(arg, "="); hasValue && strings.HasPrefix(arg, "-") {
			arg = value
		}
		if strings.ContainsAny(arg, "./") && strings.Trim(arg, ".*") != "" {
			if err := j.Reads(arg); err != nil {
				return fmt.Errorf("the argument %w", err)
			}
		}
	}
	return nil
}
