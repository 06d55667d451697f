package web

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/ferro/ferro/core/files/remote"
)

const (
	maxRetries   = 5
	firstPause   = 200 * time.Millisecond // it doubles
	longestPause = 30 * time.Second       // of those that a server asks for
	maxRedirects = 10
)

type requester struct{ client *http.Client }

func newRequester(timeout time.Duration) *requester {
	return &requester{&http.Client{Transport: remote.NewTransport(timeout), CheckRedirect: checkRedirect}}
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	next.Header.Del("Referer") // it would hand the query to the next server
	switch {
	case len(earlier) >= maxRedirects:
		return redirectError("too many redirects")
	case earlier[len(earlier)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return redirectError("the server redirects from https:// to http://, which is not encrypted")
	}
	return nil
}

type redirectError string

func (e redirectError) Error() string { return string(e) }

// parse has an error of its own, since that of package url quotes the password.
func parse(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	// A password with a raw slash, # or ? leaves its start in the port, and its @ further on.
	if err != nil || parsed.Host == "" || parsed.User == nil && parsed.Port() != "" && cutShort(parsed) {
		return nil, errors.New("the URL is not valid; in a password, write / # ? and % as %2F %23 %3F and %25")
	}
	return parsed, nil
}

// cutShort reports whether the host looks like the first half of user:password@host.
func cutShort(parsed *url.URL) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(parsed.Path, "/"), "/")
	hostLike := strings.ContainsAny(parsed.Hostname(), ".:") || parsed.Hostname() == "localhost"
	return !hostLike && strings.Contains(first+parsed.Fragment, "@")
}

// Check reports a URL that cannot be parsed, without repeating it.
func Check(address string) error {
	_, err := parse(address)
	return err
}

// get returns a response whose status is 200, 206 or 416. It tries again after a failure that may pass.
func (r *requester) get(ctx context.Context, address, byteRange string) (*http.Response, error) {
	if err := Check(address); err != nil {
		return nil, err
	}
	for retries := 0; ; retries++ {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, address, nil) // the URL has been parsed above
		request.Header.Set("User-Agent", "ferro")
		if byteRange != "" {
			request.Header.Set("Range", byteRange)
		}
		var limit int
		pause := firstPause << retries
		response, err := r.client.Do(request)
		if err != nil {
			limit, err = networkFailure(err)
		} else {
			err = statusError(response, byteRange != "")
			if err == nil {
				return response, nil
			}
			response.Body.Close()
			limit, pause = serverRetries(response, pause)
		}
		if retries >= limit && ctx.Err() == nil {
			return nil, fmt.Errorf("%s: %w", Shown(address), err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// networkFailure strips the URL from an error of http.Client.
func networkFailure(err error) (retries int, cause error) {
	cause = errors.Unwrap(err)
	if _, final := errors.AsType[redirectError](err); final {
		return 0, cause
	}
	return remote.Retries(err, maxRetries-1), cause
}

func statusError(response *http.Response, ranged bool) error {
	status := fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode))
	switch response.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusPartialContent, http.StatusRequestedRangeNotSatisfiable:
		if ranged {
			return nil
		}
	case http.StatusNotFound, http.StatusGone:
		return fmt.Errorf("%w (%s)", fs.ErrNotExist, status)
	case http.StatusUnauthorized:
		return fmt.Errorf("the server answers %s; give or check the user and password, as in https://USER:PASSWORD@host/",
			status)
	}
	return fmt.Errorf("the server answers %s", status)
}

func serverRetries(response *http.Response, pause time.Duration) (int, time.Duration) {
	switch response.StatusCode {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); err == nil {
			pause = min(time.Duration(seconds)*time.Second, longestPause)
		}
		return maxRetries, pause
	}
	return 0, 0
}
