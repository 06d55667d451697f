package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/ferro/ferro/core/files/vfs"
)

// partSize returns the size of the next part. All parts but the last are equal, as Cloudflare R2 demands, in any file
// of up to 62 GiB. They grow after that, since an upload has at most 10,000.
func partSize(sent int) int {
	if sent < 8000 {
		return 8 << 20
	}
	return 256 << 20
}

// upload is a draft: a multipart upload to the file's final key.
type upload struct {
	ctx    context.Context
	fs     *FS
	at     location
	staged vfs.Staged
	buffer []byte
}

// Create starts an upload.
func (f *FS) Create(ctx context.Context, save vfs.Save, name string) (vfs.Draft, error) {
	at := locate(save.Dir).child(name)
	id, err := f.startUpload(ctx, at)
	if err != nil {
		return nil, err
	}
	return &upload{ctx: ctx, fs: f, at: at, staged: vfs.Staged{Name: name, Token: id}}, nil
}

func (f *FS) startUpload(ctx context.Context, at location) (id string, err error) {
	err = f.call(ctx, at, func(c *client) (err error) {
		id, err = c.NewMultipartUpload(ctx, at.bucket, at.key, minio.PutObjectOptions{ServerSideEncryption: c.encryption})
		return err
	})
	return id, err
}

func (u *upload) Write(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		size := partSize(len(u.staged.Parts))
		taken := min(len(p)-n, size-len(u.buffer))
		u.buffer = append(u.buffer, p[n:n+taken]...)
		n += taken
		if len(u.buffer) == size {
			err = u.send()
		}
	}
	return n, err
}

// send has the server check an MD5 of the part, which is cheaper than signing its bytes.
func (u *upload) send() error {
	options := minio.PutObjectPartOptions{Md5Base64: digest(u.buffer), DisableContentSha256: true}
	return u.fs.call(u.ctx, u.at, func(c *client) error {
		options.SSE = c.customerKey()
		part, err := c.PutObjectPart(u.ctx, u.at.bucket, u.at.key, u.staged.Token,
			len(u.staged.Parts)+1, bytes.NewReader(u.buffer), int64(len(u.buffer)), options)
		if err == nil {
			u.staged.Parts = append(u.staged.Parts, part.ETag)
			u.staged.Size += int64(len(u.buffer))
			u.buffer = u.buffer[:0]
		}
		return err
	})
}

func digest(content []byte) string {
	sum := md5.Sum(content)
	return base64.StdEncoding.EncodeToString(sum[:])
}

// Finish sends no empty part, which some servers refuse; Publish writes an empty file itself.
func (u *upload) Finish() (vfs.Staged, error) {
	var err error
	if len(u.buffer) > 0 {
		err = u.send()
	}
	return u.staged, err
}

// Abandon may fail, since the driver discards the save's uploads too.
func (u *upload) Abandon() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), 5*time.Second)
	defer cancel()
	_ = u.fs.abort(ctx, u.at, u.staged.Token)
}

func (f *FS) abort(ctx context.Context, at location, id string) error {
	err := f.call(ctx, at, func(c *client) error { return c.AbortMultipartUpload(ctx, at.bucket, at.key, id) })
	if responseOf(err).Code == minio.NoSuchUpload {
		return nil
	}
	return err
}
