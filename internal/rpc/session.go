package rpc

import (
	"context"
	"slices"
	"strings"

	"metastore/internal/catalog"
	"metastore/internal/config"
	"metastore/thrift/hms"
)

func (h *Handler) GetName(context.Context) (string, error) { return "metastore", nil }

// GetVersion names the protocol, in the words of Hive 2.3 and 3.1.
func (h *Handler) GetVersion(context.Context) (string, error) { return "3.0", nil }

func (h *Handler) GetStatus(context.Context) (hms.FbStatus, error) { return hms.FbStatus_ALIVE, nil }

func (h *Handler) GetStatusDetails(context.Context) (string, error) { return "", nil }

// GetCpuProfile is empty, as in Hive.
func (h *Handler) GetCpuProfile(context.Context, int32) (string, error) { return "", nil }

// Reinitialize has nothing to do, as in Hive.
func (h *Handler) Reinitialize(context.Context) error { return nil }

func (h *Handler) AliveSince(context.Context) (int64, error) { return h.started.Unix(), nil }

func (h *Handler) GetCounters(context.Context) (map[string]int64, error) {
	counters := h.core.Counters()
	for name, calls := range h.calls {
		if count := calls.Load(); count > 0 {
			counters[name] = count
		}
	}
	return counters, nil
}

func (h *Handler) GetCounter(ctx context.Context, key string) (int64, error) {
	counters, err := h.GetCounters(ctx)
	return counters[key], err
}

func (h *Handler) GetMetastoreDbUUID(ctx context.Context) (string, error) { return h.core.UUID(ctx) }

// FlushCache has nothing to do: every read goes to the database.
func (h *Handler) FlushCache(context.Context) error { return nil }

// maxKept limits each text that a connection keeps, as there may be thousands of connections.
const maxKept = 1024

// SetUgi takes the user's name on trust, as Hive does without authentication.
func (h *Handler) SetUgi(ctx context.Context, user string, groups []string) ([]string, error) {
	session := catalog.SessionOf(ctx)
	if session.User != "" {
		return nil, catalog.Refused.Errorf("the user of this connection is already set")
	}
	if len(user) > maxKept {
		return nil, catalog.Refused.Errorf("the name of the user is longer than %d bytes", maxKept)
	}
	session.User = user
	return append([]string{}, groups...), nil
}

func connectionSetting(key string) (*config.Setting, error) {
	if setting := config.Find(key); setting != nil && setting.PerConnection {
		return setting, nil
	}
	return nil, catalog.Refused.Errorf("Invalid configuration key %.300s: it is not a setting of a connection", key)
}

func (h *Handler) GetMetaConf(ctx context.Context, key string) (string, error) {
	setting, err := connectionSetting(key)
	if err != nil {
		return "", err
	}
	return catalog.SessionOf(ctx).Settings.Get(setting), nil
}

func (h *Handler) SetMetaConf(ctx context.Context, key, value string) error {
	setting, err := connectionSetting(key)
	if err != nil {
		return err
	}
	if len(value) > maxKept {
		return catalog.Refused.Errorf("the value of %s is longer than %d bytes", setting.Name, maxKept)
	}
	session := catalog.SessionOf(ctx)
	if session.Settings, err = session.Settings.With(setting, value); err != nil {
		return catalog.Refused.Errorf("%v", err)
	}
	return nil
}

var publicPrefixes = []string{"hive", "hdfs", "mapred", "metastore"}

func (h *Handler) GetConfigValue(_ context.Context, name, defaultValue string) (string, error) {
	if !slices.ContainsFunc(publicPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
		return "", catalog.Denied.Errorf("For security reasons, the config key %.300s cannot be accessed", name)
	}
	if setting := config.Find(name); setting != nil {
		return h.settings.Shown(setting), nil
	}
	return defaultValue, nil
}
