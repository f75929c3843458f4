import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { QuestionRate } from '../../../projections/read/rate';
import type { Page } from '../../../src/ledger/page';
import { useAddress } from '../address';
import { ESTIMATE, PAGE } from '../api/fields';
import { useGraphql } from '../api/graphql';
import { clip } from '../format';
import { ESTIMATE_HEADINGS, EstimateCells } from '../ui/estimate';
import { Card, Loaded, Table } from '../ui/layout';
import { Pager } from '../ui/paging';
import type { ReadProps } from './read.figures';

const QUESTIONS = `query ($id: String!, $asOf: String, $after: String) {
  read(id: $id, asOf: $asOf) { questions(first: 10, after: $after) { ${PAGE} nodes { question ${ESTIMATE} } } }
}`;

export function QuestionsCard({ id, asOf }: ReadProps): ReactNode {
  const [{ questionsAfter }, changed] = useAddress();
  const query = useGraphql<{ read: { questions: Page<QuestionRate> } }>(
    QUESTIONS,
    { id, asOf },
    { after: questionsAfter },
  );
  return (
    <Card title="By question">
      <Loaded query={query}>
        {({ read: { questions } }) => (
          <>
            <Table headings={['Question', ...ESTIMATE_HEADINGS]}>
              {questions.nodes.map((rate) => {
                const to = changed({ question: rate.question, after: null, outcome: null, search: null });
                return (
                  <tr key={rate.question}>
                    <th scope="row">
                      <Link to={to}>{clip(rate.question, 120)}</Link>
                    </th>
                    <EstimateCells of={rate} to={to} />
                  </tr>
                );
              })}
            </Table>
            <Pager page={questions} noun="question" cursor="questionsAfter" />
          </>
        )}
      </Loaded>
    </Card>
  );
}
