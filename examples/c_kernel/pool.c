// Max and average pooling of int8 images in NHWC, written as a fast kernel would be: channels in
// vectors, results in tiles, and a table of taps that is kept between calls.
//
// -DFAULT=NAME plants one of the mistakes that such kernels are known for.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
  NONE, CHANNEL_TAIL, ROW_TILE, COLUMN_TILE, BATCH_OFFSET, ROUNDING, NARROW_SUM, STALE_TABLE,
  OVERREAD, OVERWRITE,
};
#ifndef FAULT
#define FAULT NONE
#endif

enum { LANES = 16, TILE_ROWS = 24, TILE_COLUMNS = 56, IMAGES_AT_ONCE = 4 };

typedef struct {
  int size, outputs, window, stride, padding;  // `padding` comes before the first element
} Axis;

typedef struct {
  int images, channels, is_mean;
  Axis rows, columns;
} Pool;

typedef struct {
  int first, stop;
} Span;

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

// The elements that one window reads along an axis.
static Span span(Axis axis, int output) {
  int start = output * axis.stride - axis.padding;
  return (Span){max(start, 0), min(start + axis.window, axis.size)};
}

// Every row has the same spans, so they are worked out once for as long as the axis stays the same.
static const Span *column_spans(Axis axis) {
  static Span *table;
  static Axis cached;
  if (FAULT == STALE_TABLE) cached.padding = axis.padding;  // left out of the comparison
  if (!table || memcmp(&cached, &axis, sizeof axis)) {
    table = realloc(table, axis.outputs * sizeof *table);
    for (int n = 0; n < axis.outputs; n++) table[n] = span(axis, n);
    cached = axis;
  }
  return table;
}

static int8_t divide(int32_t sum, int count) {
  if (FAULT == NARROW_SUM) sum = (int16_t)sum;
  if (FAULT == ROUNDING) return (sum + count / 2) / count;  // C rounds negative numbers up
  return (sum < 0 ? sum - count / 2 : sum + count / 2) / count;
}

// One vector of one result: `lanes` channels, from where `in` and `out` point.
static void pool_vector(const Pool *p, const int8_t *in, int8_t *out, Span y, Span x, int lanes) {
  int32_t total[LANES];
  for (int lane = 0; lane < LANES; lane++) total[lane] = p->is_mean ? 0 : INT8_MIN;
  for (int row = y.first; row < y.stop; row++) {
    for (int column = x.first; column < x.stop; column++) {
      const volatile int8_t *pixel = in + ((size_t)row * p->columns.size + column) * p->channels;
      for (int lane = 0; lane < (FAULT == OVERREAD ? LANES : lanes); lane++) {
        total[lane] = p->is_mean ? total[lane] + pixel[lane] : max(total[lane], pixel[lane]);
      }
    }
  }
  int count = (y.stop - y.first) * (x.stop - x.first);
  for (int lane = 0; lane < (FAULT == OVERWRITE ? LANES : lanes); lane++) {
    out[lane] = p->is_mean ? divide(total[lane], count) : total[lane];
  }
}

static void pool_tile(const Pool *p, const int8_t *in, int8_t *out, int top, int left) {
  const Span *spans = column_spans(p->columns);
  for (int row = top; row < min(top + TILE_ROWS, p->rows.outputs); row++) {
    Span y = span(p->rows, row);
    // A tile that starts inside the image still has the rows above it.
    if (FAULT == ROW_TILE && top && p->rows.padding) {
      y.first = min(max(y.first, top * p->rows.stride), y.stop - 1);
    }
    for (int column = left; column < min(left + TILE_COLUMNS, p->columns.outputs); column++) {
      Span x = spans[FAULT == COLUMN_TILE && left && column == left ? column - 1 : column];
      int8_t *result = out + ((size_t)row * p->columns.outputs + column) * p->channels;
      for (int channel = 0; channel < p->channels; channel += LANES) {
        int lanes = min(LANES, p->channels - channel);
        if (FAULT == CHANNEL_TAIL && channel && lanes < LANES) break;
        pool_vector(p, in + channel, result + channel, y, x, lanes);
      }
    }
  }
}

void pool(const Pool *p, const int8_t *in, int8_t *out) {
  size_t in_step = (size_t)p->rows.size * p->columns.size * p->channels;
  size_t out_step = (size_t)p->rows.outputs * p->columns.outputs * p->channels;
  for (int image = 0; image < p->images; image++) {
    int source = FAULT == BATCH_OFFSET ? image % IMAGES_AT_ONCE : image;
    for (int top = 0; top < p->rows.outputs; top += TILE_ROWS) {
      for (int left = 0; left < p->columns.outputs; left += TILE_COLUMNS) {
        pool_tile(p, in + source * in_step, out + image * out_step, top, left);
      }
    }
  }
}
