// Package web reads files at http:// and https:// URLs.
//
// If the server answers a request for a range, tasks fetch their own ranges from it. Otherwise the driver downloads
// the file once, and tasks read that copy as they would any file of the driver's. They then all see the same bytes,
// even where the server makes them anew for each request.
//
// The user, the password and the query of a URL may be secret. They are kept in vfs.Info.Source, and neither
// vfs.Info.Path nor any error holds them.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/ferro/ferro/core/files/remote"
	"github.com/ferro/ferro/core/files/vfs"
	"github.com/ferro/ferro/core/scratch"
)

const downloadsPrefix = "ferro-downloads-"

// IsURL reports whether a path is for this package.
func IsURL(path string) bool {
	scheme, _, found := strings.Cut(path, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// Shown returns a URL without the parts that may be secret.
func Shown(address string) string {
	parsed, err := parse(address)
	if err != nil {
		scheme, _, _ := strings.Cut(address, "://")
		return scheme + "://…"
	}
	return parsed.Scheme + "://" + parsed.Host + parsed.EscapedPath()
}

// Client finds and opens files. It is safe for concurrent use.
type Client struct {
	requests    *requester
	scratchRoot string

	mu        sync.Mutex
	downloads *scratch.Folder // nil until the first
}

// New does no I/O. Downloads go to a folder in scratchRoot, which Close removes.
func New(scratchRoot string) *Client {
	return &Client{requests: newRequester(remote.DefaultTimeout), scratchRoot: scratchRoot}
}

// Close removes the downloads.
func (c *Client) Close() error {
	c.requests.client.CloseIdleConnections()
	c.mu.Lock()
	defer c.mu.Unlock()
	downloads := c.downloads
	c.downloads = nil
	if downloads == nil {
		return nil
	}
	return downloads.Remove()
}

// Find describes the file at a URL. It asks for the first byte, because a signed URL does not allow HEAD.
func (c *Client) Find(ctx context.Context, address string) (vfs.Info, error) {
	response, err := c.requests.get(ctx, address, "bytes=0-0")
	if err != nil {
		return vfs.Info{}, err
	}
	if part, ok := rangeOf(response); ok {
		response.Body.Close()
		return vfs.Info{Path: Shown(address), Source: address, Size: part.size, Version: versionOf(response)}, nil
	}
	if response.StatusCode != http.StatusOK { // an empty file, or a range of a file of unknown size
		response.Body.Close()
		response, err = c.requests.get(ctx, address, "")
		if err != nil {
			return vfs.Info{}, err
		}
	}
	defer response.Body.Close()
	copied, err := c.download(ctx, response.Body)
	if err != nil {
		return vfs.Info{}, fmt.Errorf("cannot download %s: %s", Shown(address), err.Error())
	}
	copied.Path, copied.Source = Shown(address), copied.Path
	return copied, nil
}

func (c *Client) download(ctx context.Context, body io.Reader) (vfs.Info, error) {
	file, err := c.createDownload()
	if err != nil {
		return vfs.Info{}, err
	}
	_, err = io.Copy(file, body)
	err = errors.Join(err, file.Close())
	if err != nil {
		os.Remove(file.Name())
		return vfs.Info{}, err
	}
	return vfs.Local{}.Stat(ctx, file.Name())
}

func (c *Client) createDownload() (_ *os.File, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.downloads == nil {
		scratch.Sweep(c.scratchRoot, downloadsPrefix)
		c.downloads, err = scratch.Make(c.scratchRoot, downloadsPrefix)
		if err != nil {
			return nil, err
		}
	}
	return os.CreateTemp(c.downloads.Path, "")
}

// Open reads a file that Find described. It opens a download through local, which holds the driver's files.
func (c *Client) Open(ctx context.Context, file vfs.Info, local vfs.FS) (vfs.File, error) {
	if !IsURL(file.Source) {
		return local.Open(ctx, vfs.Info{Path: file.Source, Size: file.Size, Version: file.Version})
	}
	return remote.Open(ctx, file, func(start, stop int64) (io.ReadCloser, error) {
		response, err := c.requests.get(ctx, file.Source, fmt.Sprintf("bytes=%d-%d", start, stop-1))
		if err != nil {
			return nil, err
		}
		part, isRange := rangeOf(response)
		whole := response.StatusCode == http.StatusOK && start == 0 && response.ContentLength == file.Size
		switch {
		case versionOf(response) != file.Version, isRange && part.size != file.Size,
			response.StatusCode == http.StatusRequestedRangeNotSatisfiable:
			err = vfs.ChangedError(file.Path)
		case !whole && (!isRange || part.start != start):
			err = fmt.Errorf("%s: the server no longer sends the range that it is asked for", file.Path)
		default:
			return response.Body, nil // one that is too short is resumed
		}
		response.Body.Close()
		return nil, err
	}), nil
}

func versionOf(response *http.Response) string {
	return cmp.Or(response.Header.Get("ETag"), response.Header.Get("Last-Modified"))
}

// contentRange is where a response starts in a file of some size.
type contentRange struct{ start, size int64 }

func rangeOf(response *http.Response) (part contentRange, ok bool) {
	var last int64
	_, err := fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-%d/%d", &part.start, &last, &part.size)
	return part, response.StatusCode == http.StatusPartialContent && err == nil && last >= 0 && last < part.size
}
