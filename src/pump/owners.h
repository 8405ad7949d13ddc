/* Counted keys: who still owns a sprite. None of these does anything for a sprite that is not
 * counted.
 *
 * A remove that is in a group can fail, so its owner counts until the group has succeeded. Until
 * then it is not known which remove is the last. Each is an AG_ITEM_DISOWN that waits in its
 * sprite's line, and the one that finds itself the only owner at the front becomes the real remove.
 * The sprite is leaving for as long as every owner has asked for that. */
#ifndef AG_PUMP_OWNERS_H
#define AG_PUMP_OWNERS_H

#include "pump/pump.h"

/* With the ledger locked, as the sprite is given to an add of its key. It is alive. */
void ag_count_add(ag_shared *shared, ag_sprite sprite);
/* With the ledger locked, as a remove is accepted. It stays one only if it is certainly the last.
 */
void ag_count_remove(ag_shared *shared, ag_item *item);

/* The owner's, for a request that `disowns`: once it is first in line, and as it ends. */
void ag_find_last_owners(ag_pump *pump, ag_request *request);
void ag_settle_owners(ag_pump *pump, ag_request *request, ag_status status);

#endif
