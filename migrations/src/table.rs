//! A short way to write a migration that only creates tables.

use sea_orm_migration::prelude::*;

pub struct NewTable {
    name: &'static str,
    table: TableCreateStatement,
    indexes: Vec<IndexCreateStatement>,
}

pub fn table(name: &'static str, columns: impl IntoIterator<Item = ColumnDef>) -> NewTable {
    let mut table = Table::create().table(name).take();
    for column in columns {
        table.col(column);
    }
    NewTable { name, table, indexes: Vec::new() }
}

fn over(columns: &[&'static str]) -> IndexCreateStatement {
    let mut index = Index::create();
    for column in columns {
        index.col(*column);
    }
    index
}

impl NewTable {
    pub fn key(mut self, columns: &[&'static str]) -> Self {
        self.table.primary_key(&mut over(columns));
        self
    }

    pub fn index(mut self, columns: &[&'static str]) -> Self {
        self.indexes.push(over(columns).name(format!("{}_{}", self.name, columns.join("_"))).table(self.name).take());
        self
    }

    pub fn unique(self, columns: &[&'static str]) -> Self {
        let mut indexed = self.index(columns);
        indexed.indexes.last_mut().map(IndexCreateStatement::unique);
        indexed
    }

    /// `column` holds an `id` of `parent`, and the row goes when that one does.
    pub fn within(mut self, column: &'static str, parent: &'static str) -> Self {
        self.table.foreign_key(
            ForeignKey::create().from(self.name, column).to(parent, "id").on_delete(ForeignKeyAction::Cascade),
        );
        self
    }
}

pub struct Tables(pub &'static str, pub fn() -> Vec<NewTable>);

impl MigrationName for Tables {
    fn name(&self) -> &str {
        self.0
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Tables {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        for NewTable { table, indexes, .. } in self.1() {
            manager.create_table(table).await?;
            for index in indexes {
                manager.create_index(index).await?;
            }
        }
        Ok(())
    }
}
