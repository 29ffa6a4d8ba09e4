//! The nodes that stand for the fields and slots of objects, and for statics.

use super::{Declaration, NodeId, Place, ThingId, What, World};
use threadchart_resolve::{FieldId, Member};

impl<'a> World<'a> {
    /// The member as this object has it, if it can have it.
    pub fn member_of(&self, thing: ThingId, member: Member) -> Option<Member> {
        let (catalog, ty) = (&self.code.catalog, self.things[self.things[thing].core].ty?);
        match member {
            Member::Field(field) => match catalog.fields[field].owner? {
                owner if catalog.is_subtype(ty, owner) => Some(member),
                owner if catalog.types[ty].alternatives.contains(&owner) => catalog
                    .field(ty, catalog.fields[field].name)
                    .map(Member::Field),
                _ => None,
            },
            Member::Named(name) if catalog.library_id(ty).is_none() => {
                let has_slots = catalog
                    .lineage(ty)
                    .any(|id| catalog.library_id(id).is_some());
                let is_slot = has_slots
                    && (catalog.types[ty].language == threadchart_ir::Language::Java
                        || name == self.words.item);
                if is_slot && self.is_slot_name(name) {
                    return Some(member);
                }
                catalog
                    .field(ty, name)
                    .map(Member::Field)
                    .or(is_slot.then_some(member))
            }
            _ => Some(member),
        }
    }

    fn is_slot_name(&self, name: threadchart_ir::Name) -> bool {
        name == self.words.item || name == self.words.key || name == "task"
    }

    pub(super) fn cell(&mut self, thing: ThingId, member: Member) -> Option<NodeId> {
        let core = self.things[thing].core;
        if let Some(&cell) = self.cells.get(&(core, member)) {
            return Some(cell);
        }
        let own = self.member_of(core, member)?;
        if own != member {
            return self.cell(core, own);
        }
        let catalog = &self.code.catalog;
        let cell = match (member, self.things[core].what) {
            (Member::Field(field), _) => self.field_node(field),
            (
                Member::Named(slot),
                What::StandIn {
                    ty, declaration, ..
                },
            ) => self.new_node(Some(catalog.slot_type(ty, slot)), false, declaration),
            (Member::Named(slot), What::Blank { ty: Some(ty), .. }) => {
                self.new_node(Some(catalog.slot_type(ty, slot)), false, Declaration::None)
            }
            _ => self.untyped_node(),
        };
        self.cells.insert((core, member), cell);
        self.fill_new_cell(core, member, cell);
        Some(cell)
    }

    fn field_node(&mut self, field: FieldId) -> NodeId {
        let declared = &self.code.catalog.fields[field].declared;
        self.new_node(
            Some(&declared.ty),
            declared.is_checked,
            Declaration::Field(field),
        )
    }

    pub(super) fn static_node(&mut self, field: FieldId, by: Place) -> NodeId {
        let node = self
            .statics
            .get(&field)
            .copied()
            .unwrap_or_else(|| self.field_node(field));
        self.statics.insert(field, node);
        let (catalog, info) = (&self.code.catalog, &self.code.catalog.fields[field]);
        if let Some(initializer) = info.initializer {
            self.initialize(initializer, by, Some(node));
        } else if let Some(initializer) = info
            .owner
            .and_then(|owner| catalog.types[owner].static_initializer)
        {
            self.initialize(initializer, by, None);
        }
        node
    }
}
