//go:build !(amd64 || arm64) || purego

package kernel

func vectorLevels() []Level { return nil }
