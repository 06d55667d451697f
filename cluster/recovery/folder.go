package recovery

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

const (
	stateFile = "master.json"
	lockFile  = "master.lock" // holds the leader's address

	lockInterval = 200 * time.Millisecond
)

// folder is a Store whose leader is whoever has locked a file.
type folder string

// OpenFolder returns the store in the folder that the settings name.
func OpenFolder(c *conf.Conf) (Store, error) {
	dir := conf.RecoveryDirectory.Get(c)
	if dir == "" {
		return nil, fmt.Errorf("%s=%s needs %s",
			conf.RecoveryMode.Key, conf.RecoverFromFilesystem, conf.RecoveryDirectory.Key)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("%s: %w", conf.RecoveryDirectory.Key, err)
	}
	_, _, err := folder(dir).read()
	return folder(dir), err
}

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) Campaign(ctx context.Context, address string, follow func(string)) (*Term, error) {
	lock, err := os.OpenFile(f.path(lockFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, &Refusal{fmt.Errorf("%s: %w", conf.RecoveryDirectory.Key, err)}
	}
	ctx, end := context.WithCancel(ctx)
	term := &Term{Number: 1, Context: ctx, Resign: func() {
		end()
		lock.Close()
	}}
	var records Records
	err = awaitLock(ctx, lock, address, follow)
	if err == nil {
		records, term.State, err = f.read()
	}
	if err != nil {
		term.Resign()
		return nil, err
	}
	term.Write = func(changes Records) error {
		records.Apply(changes)
		return f.write(records)
	}
	return term, nil
}

func awaitLock(ctx context.Context, lock *os.File, address string, follow func(string)) error {
	for {
		switch err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); {
		case err == nil:
			_, err = lock.WriteString(address)
			return errors.Join(err, lock.Truncate(int64(len(address))))
		case !errors.Is(err, syscall.EWOULDBLOCK):
			return fmt.Errorf("cannot lock %s: %w", lock.Name(), err)
		}
		leader, _ := os.ReadFile(lock.Name()) // it is only for display
		follow(string(leader))
		if !transport.Pause(ctx, lockInterval) {
			return ctx.Err()
		}
	}
}

func (f folder) read() (Records, State, error) {
	path, records := f.path(stateFile), Records{}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return records, State{}, nil
	} else if err != nil {
		return nil, State{}, err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), &records); err != nil {
		return nil, State{}, damaged(path, err)
	} else if records == nil {
		return nil, State{}, damaged(path, errors.New("it is null"))
	}
	state, err := records.Decode(path)
	return records, state, err
}

// write replaces the state atomically, so a crash at any moment leaves either the old state or the new.
func (f folder) write(records Records) error {
	content, err := json.MarshalIndent(records, "", " ")
	if err != nil {
		return err
	}
	draft, err := os.OpenFile(f.path(stateFile+".new"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(append(content, '\n'))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), f.path(stateFile)); err != nil {
		return err
	}
	dir, err := os.Open(string(f))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
