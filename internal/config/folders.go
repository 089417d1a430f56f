package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// siteFiles are read in this order, each from the first folder that has it.
var siteFiles = []string{"core-site.xml", "hdfs-site.xml", "hive-site.xml", "hivemetastore-site.xml", "metastore-site.xml"}

// folderVariables name those folders, in order. Hive has Hadoop's on its class path, so it finds its own files there too.
var folderVariables = []struct{ name, below string }{
	{"HIVE_CUSTOM_CONF_DIR", ""},
	{"METASTORE_CONF_DIR", ""}, {"METASTORE_HOME", "conf"},
	{"HIVE_CONF_DIR", ""}, {"HIVE_HOME", "conf"},
	{"HADOOP_CONF_DIR", ""}, {"HADOOP_HOME", "etc/hadoop"},
}

func (l *loader) readFiles() error {
	folders, err := l.folders()
	if err != nil {
		return err
	}
	reader := siteReader{final: map[string]bool{}}
	for _, name := range siteFiles {
		if err := reader.readFirst(folders, name); err != nil {
			return fmt.Errorf("cannot read the settings: %w", err)
		}
	}
	l.values.files = reader.files
	l.add(reader.properties...)
	return nil
}

func (l *loader) folders() (folders []string, _ error) {
	if l.ConfDir != "" {
		if _, err := os.Stat(l.ConfDir); err != nil {
			return nil, fmt.Errorf("--conf-dir: %w", err)
		}
		folders = append(folders, l.ConfDir)
	}
	for _, variable := range folderVariables {
		folder := l.Env[variable.name]
		if folder == "" {
			continue
		}
		if _, err := os.Stat(folder); err != nil && variable.below == "" {
			l.warn("%s names no folder: %v", variable.name, err)
		}
		folders = append(folders, filepath.Join(folder, variable.below))
	}
	if l.Program != "" {
		beside := filepath.Join(filepath.Dir(l.Program), "..", "conf")
		if info, err := os.Stat(beside); err == nil && info.IsDir() {
			folders = append(folders, beside)
		}
	}
	return folders, nil
}

// readFirst fails on a file that is there but cannot be read, such as a broken link: it may name the database.
func (r *siteReader) readFirst(folders []string, name string) error {
	for _, folder := range folders {
		path, err := filepath.Abs(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return r.read(path)
		}
	}
	return nil
}
