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

// partSize is above S3's least of 5 MiB. It grows, since an upload has at most 10,000 parts.
func partSize(parts int) int { return 8 << 20 << (parts / 2000) }

// upload is a multipart upload to the file's final key. Nobody sees it until the driver completes it,
// so a commit needs neither a rename nor a copy.
type upload struct {
	ctx    context.Context
	fs     *FS
	path   string
	staged vfs.Staged
	buffer []byte
}

// Create starts an upload.
func (f *FS) Create(ctx context.Context, save vfs.Save, name string) (vfs.Draft, error) {
	path := save.Dir + "/" + name
	at := locate(path)
	id, err := f.core.NewMultipartUpload(ctx, at.bucket, at.key, minio.PutObjectOptions{})
	if err != nil {
		return nil, f.explain(path, err)
	}
	return &upload{ctx: ctx, fs: f, path: path, staged: vfs.Staged{Name: name, Token: id}}, nil
}

func (u *upload) Write(p []byte) (int, error) {
	u.buffer = append(u.buffer, p...)
	if len(u.buffer) < partSize(len(u.staged.Parts)) {
		return len(p), nil
	}
	return len(p), u.send()
}

// send has the server check an MD5 of the part, which is cheaper than signing its bytes.
func (u *upload) send() error {
	at, sum := locate(u.path), md5.Sum(u.buffer)
	part, err := u.fs.core.PutObjectPart(u.ctx, at.bucket, at.key, u.staged.Token,
		len(u.staged.Parts)+1, bytes.NewReader(u.buffer), int64(len(u.buffer)),
		minio.PutObjectPartOptions{Md5Base64: base64.StdEncoding.EncodeToString(sum[:]), DisableContentSha256: true})
	if err != nil {
		return u.fs.explain(u.path, err)
	}
	u.staged.Parts, u.buffer = append(u.staged.Parts, part.ETag), u.buffer[:0]
	return nil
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
	at := locate(u.path)
	_ = u.fs.core.AbortMultipartUpload(ctx, at.bucket, at.key, u.staged.Token)
}
