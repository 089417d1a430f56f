//go:build soak

package soak

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"syscall"

	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/server"
	"metastore/internal/warehouse"
)

// childVariable holds a child as JSON. It turns this test program into a server.
const childVariable = "METASTORE_SOAK_CHILD"

// child describes a server process.
type child struct {
	Settings map[string]string
	Harness  string // the URL to ask at each step on the local disk
}

// serveAsChild is `metastore serve` on a disk that the harness can make fail. It prints its URI.
func serveAsChild(description string) error {
	var c child
	if err := json.Unmarshal([]byte(description), &c); err != nil {
		return err
	}
	go func() { // It must not outlive a harness that dies.
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	log, err := zap.NewDevelopment(zap.IncreaseLevel(zap.InfoLevel), zap.AddStacktrace(zap.FatalLevel))
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	running, err := server.Start(ctx, server.Options{Settings: config.Of(c.Settings), Log: log, Disk: faultyDisk{harness: c.Harness}})
	if err != nil {
		return err
	}
	fmt.Println(running.URI())
	<-ctx.Done()
	return running.Stop()
}

// faultyDisk asks the harness before and after each operation, which may fail it, stall it, or kill the process.
type faultyDisk struct {
	warehouse.Local
	harness string
}

var diskOperations = []string{"MakeDir", "Exists", "Identify", "Summarize", "Move", "Merge", "Delete", "RemoveIfEmpty", "Prune"}

func (d faultyDisk) ask(point string) error {
	response, err := http.Post(d.harness+"/"+point, "", nil)
	if err != nil {
		return err
	}
	if err := response.Body.Close(); err != nil || response.StatusCode != http.StatusOK {
		return errors.New("the disk was made to fail " + point)
	}
	return nil
}

func (d faultyDisk) around(name string, operation func() error) error {
	if err := d.ask("before " + name); err != nil {
		return err
	}
	return errors.Join(operation(), d.ask("after "+name))
}

func (d faultyDisk) MakeDir(ctx context.Context, dir string) (made []string, _ error) {
	err := d.around("MakeDir", func() (err error) { made, err = d.Local.MakeDir(ctx, dir); return err })
	return made, err
}

func (d faultyDisk) Exists(ctx context.Context, location string) (found bool, _ error) {
	err := d.around("Exists", func() (err error) { found, err = d.Local.Exists(ctx, location); return err })
	return found && err == nil, err
}

func (d faultyDisk) Identify(ctx context.Context, location string) (id uint64, _ error) {
	err := d.around("Identify", func() (err error) { id, err = d.Local.Identify(ctx, location); return err })
	return id, err
}

func (d faultyDisk) Summarize(ctx context.Context, dir string, limit int) (summary warehouse.Summary, _ error) {
	err := d.around("Summarize", func() (err error) { summary, err = d.Local.Summarize(ctx, dir, limit); return err })
	return summary, err
}

func (d faultyDisk) Move(ctx context.Context, from, to string) error {
	return d.around("Move", func() error { return d.Local.Move(ctx, from, to) })
}

func (d faultyDisk) Merge(ctx context.Context, from, to string) error {
	return d.around("Merge", func() error { return d.Local.Merge(ctx, from, to) })
}

func (d faultyDisk) Delete(ctx context.Context, deletion warehouse.Deletion) error {
	return d.around("Delete", func() error { return d.Local.Delete(ctx, deletion) })
}

func (d faultyDisk) RemoveIfEmpty(ctx context.Context, dir string) error {
	return d.around("RemoveIfEmpty", func() error { return d.Local.RemoveIfEmpty(ctx, dir) })
}

func (d faultyDisk) Prune(ctx context.Context, dir string) error {
	return d.around("Prune", func() error { return d.Local.Prune(ctx, dir) })
}
