import { Component, type ReactNode } from 'react';
import { Problem } from './layout';

/** Without this, a view that throws would take the menu with it and leave a blank page. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  render(): ReactNode {
    const { error } = this.state;
    return error ? <Problem>This view could not be drawn: {error.message}</Problem> : this.props.children;
  }
}
