package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.uber.org/zap"

	"metastore/internal/config"
	"metastore/internal/server"
	"metastore/internal/store/storetest"
)

// target is two servers that share a database and a warehouse.
type target struct{ name, uri, peerURI string }

var (
	hiveURI = os.Getenv("METASTORE_TEST_HIVE")
	targets []*target
)

func TestMain(m *testing.M) {
	var stops []func() error
	status, err := 1, startTargets(&stops)
	if err == nil {
		status = m.Run()
	}
	for _, stop := range slices.Backward(stops) {
		err = errors.Join(err, stop())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func startTargets(stops *[]func() error) error {
	if hiveURI != "" {
		targets = []*target{{"hive", hiveURI, hiveURI}}
		return nil
	}
	dir, err := os.MkdirTemp("", "metastore-e2e-")
	if err != nil {
		return err
	}
	*stops = append(*stops, func() error { return os.RemoveAll(dir) })
	for _, engine := range storetest.Engines() {
		database, remove, err := engine.Create()
		if err != nil {
			return fmt.Errorf("%s: %w", engine.Name, err)
		}
		*stops = append(*stops, remove)
		var uris []string
		for range 2 {
			running, err := startServer(database, filepath.Join(dir, engine.Name))
			if err != nil {
				return err
			}
			*stops, uris = append(*stops, running.Stop), append(uris, running.URI())
		}
		targets = append(targets, &target{engine.Name, uris[0], uris[1]})
	}
	return nil
}

// startServer serves on a free port, and logs errors only.
func startServer(database, warehouse string) (*server.Server, error) {
	log, err := zap.NewDevelopment(zap.IncreaseLevel(zap.ErrorLevel))
	if err != nil {
		return nil, err
	}
	return server.Start(context.Background(), server.Options{Settings: storetest.Settings(database, config.Warehouse.Name, warehouse), Log: log})
}
