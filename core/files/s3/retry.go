package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/ferro/ferro/core/files/remote"
)

// Pauses double from Settings.RetryInterval up to longestPause times that. With the default of 100 ms, a server that
// asks for less traffic is tried for about five minutes, and one that fails for about ten seconds.
const (
	throttledRetries = 20 // as in Hadoop's S3A
	failedRetries    = 7
	longestPause     = 300
)

// call runs a request until it succeeds, fails for good or runs out of retries. Its error names the location.
func (f *FS) call(ctx context.Context, at location, request func(*client) error) error {
	followed := false
	for retries := 0; ; retries++ {
		c, err := f.client(at.bucket)
		if err != nil {
			return fmt.Errorf("%s: %w", at, err)
		}
		err = request(c)
		response := responseOf(err)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !followed && isMisdirected(response, c.settings.Region):
			moved, err := c.inRegion(response.Region)
			if err != nil {
				return err
			}
			f.replace(at.bucket, moved)
			followed = true
			continue
		case response.StatusCode == http.StatusForbidden && c.noKeys != nil:
			f.replace(at.bucket, nil) // credentials may have turned up by the next request
		}
		if retries >= retryLimit(err) {
			return c.explain(at, err)
		}
		pause := c.settings.RetryInterval * time.Duration(min(1<<retries, longestPause))
		select {
		case <-time.After(pause/2 + rand.N(pause/2+1)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// responseOf returns the server's error, or the zero value if err is none.
func responseOf(err error) minio.ErrorResponse {
	response, _ := errors.AsType[minio.ErrorResponse](err)
	return response
}

// isMisdirected reports whether the server refused a request and named another region for the bucket.
func isMisdirected(response minio.ErrorResponse, region string) bool {
	refusals := []int{
		http.StatusMovedPermanently, http.StatusTemporaryRedirect, http.StatusBadRequest, http.StatusForbidden,
	}
	return response.Region != "" && response.Region != region && slices.Contains(refusals, response.StatusCode)
}

func retryLimit(err error) int {
	response, answered := errors.AsType[minio.ErrorResponse](err)
	if !answered {
		return remote.Retries(err, failedRetries)
	}
	switch response.Code {
	case "SlowDown", "SlowDownRead", "SlowDownWrite", "Throttling", "ThrottlingException", "RequestLimitExceeded":
		return throttledRetries
	case "InternalError", "RequestTimeout", "OperationAborted", "ServiceUnavailable": // the status may be 200
		return failedRetries
	}
	switch status := response.StatusCode; {
	case status == http.StatusServiceUnavailable, status == http.StatusTooManyRequests:
		return throttledRetries
	case status == http.StatusRequestTimeout, status >= 500 && status != http.StatusNotImplemented:
		return failedRetries
	}
	return 0
}

// explain leaves out the server's own words about a refusal, which may quote the access key.
func (c *client) explain(at location, err error) error {
	response, answered := errors.AsType[minio.ErrorResponse](err)
	denied := response.StatusCode == http.StatusForbidden || response.Code == minio.AccessDenied
	switch {
	case !answered:
		return fmt.Errorf("%s: %w", at, err)
	case response.Code == minio.NoSuchBucket:
		return fmt.Errorf("%s: there is no bucket %s at %s", at, at.bucket, c.EndpointURL().Host)
	case response.Code == minio.NoSuchKey:
		return &fs.PathError{Op: "open", Path: at.String(), Err: fs.ErrNotExist}
	case denied && c.noKeys != nil:
		return deniedError(fmt.Sprintf("%s: access denied, and %v; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
			at, c.noKeys))
	case denied:
		return deniedError(fmt.Sprintf("%s: access denied (%s); check the credentials and what they allow",
			at, response.Code))
	}
	return fmt.Errorf("%s: %s: %w", at, response.Code, err)
}

type deniedError string

func (e deniedError) Error() string { return string(e) }

func (deniedError) Unwrap() error { return fs.ErrPermission }
