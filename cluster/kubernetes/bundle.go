package kubernetes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/klauspost/compress/zstd"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

// A job's bundle waits in Secrets, so that it outlives the submitter and any node, and needs no storage besides the API
// server's. It is stored as a line that names the submitter's release, and then the bundle, in zstd. That is cut into
// parts, since a Secret is small. The driver's pod has each part as a file that is named by its number.

const (
	bundleFolder = "/var/run/ferro/bundle"
	partKey      = "part"
	partSize     = corev1.MaxSecretSize
	// maxParts keeps one job from filling etcd, whose whole quota is 2 GiB by default.
	maxParts = 64
)

func partName(id string, number int) string { return fmt.Sprintf("%s-%d", id, number) }

// cutBundle compresses a bundle, and cuts it into what Secrets can hold.
func cutBundle(bundle []byte) ([][]byte, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	stored := encoder.EncodeAll(bundle, []byte(transport.ReleaseLine()))
	if len(stored) > maxParts*partSize {
		return nil, fmt.Errorf("the job's code and --files compress to %s, and Kubernetes is given at most %s; "+
			"put large files in a volume or in S3", conf.FormatSize(int64(len(stored))), conf.FormatSize(maxParts*partSize))
	}
	return slices.Collect(slices.Chunk(stored, partSize)), nil
}

// readBundle is the inverse of cutBundle, for the parts that are in a folder.
func readBundle(folder string, parts int) ([]byte, error) {
	var stored []byte
	for number := range parts {
		part, err := os.ReadFile(filepath.Join(folder, strconv.Itoa(number)))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, errors.New("the job's Secrets are gone: an earlier attempt ran to its end, or they were deleted")
		} else if err != nil {
			return nil, err
		}
		stored = append(stored, part...)
	}
	release, compressed, _ := bytes.Cut(stored, []byte("\n"))
	if err := transport.CheckReleaseLine(string(release)); err != nil {
		return nil, fmt.Errorf("the submitter cannot use this image: %w", err)
	}
	decoder, err := zstd.NewReader(bytes.NewReader(compressed), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return io.ReadAll(decoder)
}

// mountBundle makes the Secrets optional, so that a pod which lacks them fails and says why. It would otherwise wait
// for ever.
func (b *blueprint) mountBundle(id string, parts int) {
	volume := &corev1.ProjectedVolumeSource{}
	for number := range parts {
		volume.Sources = append(volume.Sources, corev1.VolumeProjection{Secret: &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: partName(id, number)},
			Items:                []corev1.KeyToPath{{Key: partKey, Path: strconv.Itoa(number)}},
			Optional:             new(true),
		}})
	}
	b.mount(corev1.VolumeMount{Name: "ferro-bundle", MountPath: bundleFolder, ReadOnly: true},
		corev1.VolumeSource{Projected: volume})
}

func (c *client) storeBundle(ctx context.Context, job *batchv1.Job, parts [][]byte) error {
	owner := metav1.OwnerReference{
		APIVersion: batchv1.SchemeGroupVersion.String(), Kind: "Job", Name: job.Name, UID: job.UID,
	}
	for number, part := range parts {
		err := c.createSecret(ctx, "a Secret for the job's code", &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{
				Name: partName(job.Name, number), Labels: job.Labels, OwnerReferences: []metav1.OwnerReference{owner},
			},
			Immutable: new(true), Data: map[string][]byte{partKey: part},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// deleteBundle frees the Secrets of a driver that will have no further attempt. They would otherwise stay as long as
// its Job.
func (c *client) deleteBundle(ctx context.Context, id string, parts int) (err error) {
	for number := 0; number < parts && err == nil; number++ {
		err = c.delete(ctx, secrets, partName(id, number))
	}
	return err
}
