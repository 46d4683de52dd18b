package server

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/retick/retick/internal/hosting"
)

// telemetry is the server's own metrics. No label comes from a request, so their number is bounded.
type telemetry struct {
	handler    http.Handler
	requests   *prometheus.CounterVec
	durations  *prometheus.HistogramVec
	frameBytes prometheus.Counter
}

func newTelemetry(host *hosting.Host) *telemetry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), hostCollector{host})
	with := promauto.With(registry)
	return &telemetry{
		handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: with.NewCounterVec(prometheus.CounterOpts{
			Name: "retick_requests_total", Help: "Requests answered.",
		}, []string{"route", "code"}),
		durations: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "retick_request_duration_seconds", Help: "Time from a request's header to the end of its answer.",
			Buckets: prometheus.ExponentialBuckets(1e-4, 4, 10),
		}, []string{"route"}),
		frameBytes: with.NewCounter(prometheus.CounterOpts{
			Name: "retick_frames_read_bytes_total", Help: "Bytes of Parquet that the frame route has read.",
		}),
	}
}

// observer returns what counts a route's requests. The usual case looks up no labels.
func (t *telemetry) observer(route string) func(status int, took time.Duration) {
	duration := sync.OnceValue(func() prometheus.Observer { return t.durations.WithLabelValues(route) })
	succeeded := sync.OnceValue(func() prometheus.Counter { return t.requests.WithLabelValues(route, "200") })
	return func(status int, took time.Duration) {
		duration().Observe(took.Seconds())
		if status == http.StatusOK {
			succeeded().Inc()
		} else {
			t.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
		}
	}
}

// hostCollector reports the host's counters and each tenant's meters when they are asked for.
type hostCollector struct{ host *hosting.Host }

var (
	usedDesc   = prometheus.NewDesc("retick_quota_used", "What a tenant uses of a quota.", []string{"tenant", "quota"}, nil)
	limitDesc  = prometheus.NewDesc("retick_quota_limit", "The limit of a tenant's quota.", []string{"tenant", "quota"}, nil)
	stepsDesc  = prometheus.NewDesc("retick_steps_total", "Steps run, not counting those replayed to seek or export.", []string{"tenant"}, nil)
	panicsDesc = prometheus.NewDesc("retick_model_panics_total", "Panics in a model.", nil, nil)
)

func (hostCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{usedDesc, limitDesc, stepsDesc, panicsDesc} {
		out <- desc
	}
}

func (c hostCollector) Collect(out chan<- prometheus.Metric) {
	out <- prometheus.MustNewConstMetric(panicsDesc, prometheus.CounterValue, float64(c.host.Panics.Load()))
	for _, t := range c.host.Tenants() {
		out <- prometheus.MustNewConstMetric(stepsDesc, prometheus.CounterValue, float64(t.Steps.Load()), t.Name)
		for name, m := range map[string]*hosting.Meter{
			"simulations": &t.Count, "memory_bytes": &t.Memory, "transit_bytes": &t.Transit, "disk_bytes": &t.Disk, "connections": &t.Connections,
		} {
			out <- prometheus.MustNewConstMetric(usedDesc, prometheus.GaugeValue, float64(m.Used()), t.Name, name)
			out <- prometheus.MustNewConstMetric(limitDesc, prometheus.GaugeValue, float64(m.Limit()), t.Name, name)
		}
	}
}
