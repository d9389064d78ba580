/* Built with AVX2 on x86-64, and called only where the processor has it. */
#include "stream/sweep.h"

#ifdef AW_DISPATCH_AVX2
void aw_sweep_records_avx2(aw_sweep *sweep, size_t slot)
{
    aw_sweep_records(sweep, slot);
}
#endif
