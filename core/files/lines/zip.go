package lines

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
)

// IsZip reports whether the source is a zip archive, whose Members are what can be read.
func (s *Source) IsZip() (bool, error) {
	if s.member != nil {
		return false, nil
	}
	err := s.readHead()
	return s.mediaType == zipArchive, err
}

// Members returns the files of a zip archive as if it were a folder: sorted by name, and without hidden ones, such as
// those under __MACOSX. Each must be closed.
func (s *Source) Members() ([]*Source, error) {
	archive, err := zip.NewReader(s.File, s.Size)
	if err != nil {
		return nil, fmt.Errorf("%s: the zip archive is damaged or cut short: %w", s.Name, err)
	}
	const encrypted = 1 // among the flags
	var members []*Source
	for _, file := range archive.File {
		switch {
		case file.Name == "[Content_Types].xml" || file.Name == "mimetype":
			return nil, errUnreadable(s.Name, "application/x-ole-storage")
		case file.FileInfo().IsDir() || slices.ContainsFunc(strings.Split(file.Name, "/"), isHidden):
			continue
		case file.Flags&encrypted != 0:
			return nil, fmt.Errorf("%s: the zip archive is encrypted; unpack it first", s.Name)
		}
		members = append(members, &Source{
			Name: s.Name + "/" + file.Name, Size: int64(file.CompressedSize64), Encoding: s.Encoding, MaxLine: s.MaxLine,
			member: file,
		})
	}
	slices.SortStableFunc(members, func(a, b *Source) int { return strings.Compare(a.Name, b.Name) })
	return members, nil
}

func isHidden(name string) bool {
	return name != "." && strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}
